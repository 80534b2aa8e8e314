package dev.tidemark.internal.store;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.Rights;
import dev.tidemark.internal.log.WriteAheadLog;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.telemetry.Counters;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A store's locked directory, and the rules for which files belong in it. */
public final class StoreDirectory implements AutoCloseable {
    public static final String DATA = "tidemark.data";
    public static final String LOG = "tidemark.log";
    public static final String SECOND_LOG = "tidemark.log2";
    public static final String LOCK = "tidemark.lock";
    /** A data file that is being made. It takes its real name only when it is whole and durable. */
    public static final String NEW_DATA = "tidemark.new";

    private static final Set<String> HARMLESS = Set.of(LOCK, NEW_DATA, "lost+found");

    private final Disk disk;
    private final Runnable unlock;

    private StoreDirectory(Disk disk, Runnable unlock) {
        this.disk = disk;
        this.unlock = unlock;
    }

    /** Keeps writers out of a store that may be damaged, and creates or changes nothing. */
    public static StoreDirectory lockUnchanged(Disk disk) {
        List<String> files = disk.list();
        if (!hasData(files)) {
            throw new IllegalArgumentException(
                    "There is no " + DATA + " at " + disk.name() + ", so nothing can be copied");
        }
        return new StoreDirectory(disk, disk.excludeWriters(LOCK, DataFileNames.current(files)));
    }

    /** Locks a store, or a place for one. Anything else is refused before a file is created. */
    public static StoreDirectory lock(Disk disk, boolean mayCreate) {
        disk.requireLocal();
        List<String> files = disk.list();
        if (hasData(files)) {
            disk.createWith(rightsOfData(disk, false));
        } else if (!hasLog(files)) {
            // A log without its data is damage, which is judged under the lock.
            requireEmpty(disk, files, " is not a Tidemark store, and a new one needs an empty directory");
            if (!mayCreate) {
                throw new IllegalArgumentException("There is no Tidemark store at " + disk.name());
            }
        }
        return new StoreDirectory(disk, disk.lock(LOCK));
    }

    /** For a reader, which takes no lock. */
    static void requireStore(Disk disk) {
        List<String> files = disk.list();
        if (!hasData(files)) {
            throw hasLog(files)
                    ? missing(disk, DATA)
                    : new IllegalArgumentException("There is no Tidemark store at " + disk.name());
        }
    }

    /** Locks a place for a backup of this store, which nobody may read who cannot read the store. */
    public StoreDirectory lockForBackup(Disk target) {
        return lockForCopy(target, "a backup");
    }

    /** The same for any copy, which a refusal calls {@code what}. */
    public StoreDirectory lockForCopy(Disk target, String what) {
        target.createWith(rightsOfData(disk, true));
        String complaint = " cannot take " + what + ", which needs an empty directory";
        requireEmpty(target, target.list(), complaint);
        StoreDirectory directory = new StoreDirectory(target, target.lock(LOCK));
        try {
            requireEmpty(target, target.list(), complaint);
            return directory;
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, directory::close);
        }
    }

    private static void requireEmpty(Disk disk, List<String> files, String complaint) {
        for (String file : files) {
            if (!HARMLESS.contains(file) && !file.startsWith(".")) {
                throw new IllegalArgumentException(disk.name() + complaint + ": it holds '" + file + "'");
            }
        }
    }

    public String name() {
        return disk.name();
    }

    public long usableBytes() {
        return disk.usableBytes();
    }

    public boolean holdsStore() {
        List<String> files = disk.list();
        if (!hasData(files) && hasLog(files)) {
            throw missing(disk, DATA);
        }
        return hasData(files);
    }

    public void requireInPlace() {
        disk.requireInPlace();
    }

    /** See {@link Disk#onLoss}. */
    public void onLoss(Consumer<Throwable> listener) {
        disk.onLoss(listener);
    }

    /** Reads the header first, so that a file which is not this release's to write is left as it is. */
    public DiskFile openData() {
        List<String> names = DataFileNames.among(disk.list());
        String name = dataName();
        DiskFile file = disk.open(name);
        try {
            long storeId = new HeaderSlots(file).read().storeId();
            names.subList(0, names.size() - 1).forEach(replaced -> requireSameStore(replaced, name, storeId));
            file.takeOwnership();
            // A killed process may have left its rename in the cache, and a log must never be durable before its data.
            syncNamesOf(List.of(file));
            return file;
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, file::close);
        }
    }

    /** A backup that was copied over a store must be neither passed over nor deleted. */
    private void requireSameStore(String replaced, String name, long storeId) {
        try (DiskFile file = disk.openForReading(replaced)) {
            Header header = new HeaderSlots(file).read();
            // The first data file is opened before it is compacted, and a backup never was.
            if (header.storeId() != storeId || (replaced.equals(DATA) && header.isFirst())) {
                throw new IllegalArgumentException(disk.name() + " holds the data files of two stores, " + replaced
                        + " and " + name + ". Restore a backup into an empty directory.");
            }
        } catch (CorruptStoreException headless) {
            // It was replaced, so its damage harms nothing.
        }
    }

    public String dataName() {
        return DataFileNames.current(disk.list());
    }

    /**
     * Deletes the data files that a higher number has replaced, and returns whether none is left. The highest must have
     * a durable name.
     */
    public boolean deleteReplacedData() {
        try {
            List<String> names = DataFileNames.among(disk.list());
            names.subList(0, Math.max(0, names.size() - 1)).forEach(this::deleteIfUnused);
            return DataFileNames.among(disk.list()).size() <= 1;
        } catch (TidemarkException | IllegalArgumentException unlisted) {
            return false;
        }
    }

    private void deleteIfUnused(String file) {
        try {
            disk.delete(file);
        } catch (TidemarkException stillRead) {
            // It can wait for a later try, or for the next opening.
        }
    }

    private static boolean hasData(List<String> files) {
        return !DataFileNames.among(files).isEmpty();
    }

    private static @Nullable Rights rightsOfData(Disk disk, boolean isForCopy) {
        return disk.rightsOf(DataFileNames.current(disk.list()), isForCopy);
    }

    private void syncNamesOf(List<? extends DiskFile> files) {
        if (disk.isWindows()) {
            files.forEach(DiskFile::sync);
        } else {
            disk.syncDirectory();
        }
    }

    private static boolean hasLog(List<String> files) {
        return files.contains(LOG) || files.contains(SECOND_LOG);
    }

    /** A log matters only if the header says that it is in use. */
    public WriteAheadLog openLogs(Header header, Counters counters, boolean isBuffered) {
        List<String> names = List.of(LOG, SECOND_LOG);
        for (int file = 0; file < names.size(); file++) {
            if (header.logs().bytesOf(file) > 0 && !disk.list().contains(names.get(file))) {
                throw missing(disk, names.get(file));
            }
        }
        List<DiskFile> files = new ArrayList<>();
        return Cleanup.onFailure(
                () -> {
                    names.forEach(name -> files.add(disk.open(name)));
                    syncNamesOf(files);
                    return new WriteAheadLog(files, counters.syncs(), header.storeId(), header.logs(), isBuffered);
                },
                () -> files.forEach(DiskFile::close));
    }

    DiskFile createNewData() {
        discardNewData();
        if (hasData(disk.list())) {
            disk.createWith(rightsOfData(disk, false));
        }
        return disk.open(NEW_DATA);
    }

    /** Another program may have it open, which must not keep the store shut. */
    public void discardNewDataIfUnused() {
        deleteIfUnused(NEW_DATA);
    }

    public void discardNewData() {
        disk.delete(NEW_DATA);
    }

    /** For a backup that failed, perhaps after its rename. */
    public void discardAllData() {
        disk.delete(DATA);
        discardNewData();
    }

    /** For a directory that has no data file yet. */
    public void installNewData() {
        disk.rename(NEW_DATA, DATA);
        try (DiskFile file = disk.open(DATA)) {
            syncNamesOf(List.of(file));
        }
    }

    /**
     * Owns the new data file before it takes the name, so that no opener finds the store without an owner. Windows
     * renames no open file, and its lock is guard enough.
     */
    public DiskFile replaceData() {
        String name = disk.isWindows() ? DataFileNames.after(dataName()) : dataName();
        if (disk.isWindows()) {
            disk.rename(NEW_DATA, name);
        }
        DiskFile file = disk.open(disk.isWindows() ? name : NEW_DATA);
        try {
            file.takeOwnership();
            if (!disk.isWindows()) {
                disk.rename(NEW_DATA, name);
            }
            syncNamesOf(List.of(file));
            return file;
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, file::close);
        }
    }

    private static CorruptStoreException missing(Disk disk, String file) {
        return new CorruptStoreException("The store at " + disk.name() + " is missing its file " + file);
    }

    @Override
    public void close() {
        unlock.run();
    }
}
