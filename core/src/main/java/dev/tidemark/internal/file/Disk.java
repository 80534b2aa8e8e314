package dev.tidemark.internal.file;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A store's directory. A failure is a {@code TidemarkException} that names the file, or a {@code StoreFullException}
 * when space ran out. No call is affected by an interrupt.
 */
public interface Disk {
    /** The directory, as messages name it. */
    String name();

    /**
     * Whether it has the rules of Windows: a file that is open or mapped cannot be renamed, replaced or deleted, and a
     * directory cannot be synced. There, syncing a file makes its name durable too.
     */
    default boolean isWindows() {
        return false;
    }

    /** The names of the entries; none if the directory does not exist. */
    List<String> list();

    /** Creates the directory durably if it is missing, and takes its lock. Running the result lets it go. */
    Runnable lock(String lockFile);

    /** As {@link #lock}, for a store that exists, but it needs no write access and creates nothing. */
    default Runnable excludeWriters(String lockFile, String dataFile) {
        return lock(lockFile);
    }

    /** Throws {@code IllegalArgumentException} for a network file system, whose locks and mappings do not hold. */
    default void requireLocal() {}

    /** Throws if the locked directory or an open file was removed or replaced. */
    default void requireInPlace() {}

    /** Tells {@code listener} before any call throws because the locked directory or its data file is lost. */
    default void onLoss(Consumer<Throwable> listener) {}

    /** A file's rights, or for a copy elsewhere only those that its directories allow. Null on a disk that has none. */
    default @Nullable Rights rightsOf(String file, boolean isForCopy) {
        return null;
    }

    /** Gives these rights to all that is created from now on. With null, it gets the process's defaults. */
    default void createWith(@Nullable Rights rights) {}

    /** The space that is left, as a hint: a quota may allow less. */
    long usableBytes();

    /** Opens a file, and creates it if it is missing. */
    DiskFile open(String file);

    /** Opens a file that exists, with no need for the lock or for write access. It may not be mappable. */
    default DiskFile openForReading(String file) {
        return open(file);
    }

    /** Replaces {@code to} atomically. */
    void rename(String from, String to);

    /** Deletes a file if it exists. */
    void delete(String file);

    /** Makes earlier creations, renames and deletions durable. */
    void syncDirectory();
}
