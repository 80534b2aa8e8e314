package dev.tidemark.internal.file.local;

import static dev.tidemark.internal.file.os.Platform.IS_WINDOWS;

import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.Rights;
import dev.tidemark.internal.file.lock.DirectoryLock;
import dev.tidemark.internal.file.lock.OwnerRecord;
import dev.tidemark.internal.file.lock.Placement;
import dev.tidemark.internal.file.os.FileSystemTypes;
import dev.tidemark.internal.file.os.Handle;
import dev.tidemark.internal.file.os.IoErrors;
import dev.tidemark.internal.file.os.Platform;
import dev.tidemark.internal.file.os.PosixRights;
import dev.tidemark.internal.file.os.WindowsRights;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real directory. */
public final class LocalDisk implements Disk {
    private final Path directory;
    private Placement placement;
    private @Nullable Rights rights;

    public LocalDisk(Path directory) {
        if (!directory.getFileSystem().supportedFileAttributeViews().contains(IS_WINDOWS ? "dos" : "unix")) {
            throw new IllegalArgumentException(
                    "Tidemark needs a file system of the operating system, and " + directory + " is not on one");
        }
        this.directory = directory.toAbsolutePath();
        placement = new Placement(this.directory);
    }

    @Override
    public boolean isWindows() {
        return IS_WINDOWS;
    }

    @Override
    public void requireLocal() {
        requireNoShare(directory);
        Path existing = directory;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        try {
            requireNoShare(existing.toRealPath());
            requireLocal(directory, FileSystemTypes.of(existing));
        } catch (IOException notInTheMountTable) {
            // As happens in a chroot. Nothing says that it is remote.
        }
    }

    /** Windows gives a share the type of the server's own disk, so only its path tells. */
    private void requireNoShare(Path path) {
        if (String.valueOf(path.getRoot()).startsWith("\\\\")) {
            requireLocal(directory, "smb");
        }
    }

    static void requireLocal(Path directory, String type) {
        if (FileSystemTypes.isShared(type)) {
            throw new IllegalArgumentException("Tidemark needs a local file system, and " + directory + " is on " + type
                    + ". Copy the store to a local disk.");
        }
    }

    @Override
    public void requireInPlace() {
        placement.requireAllInPlace();
    }

    @Override
    public void onLoss(Consumer<Throwable> listener) {
        placement.onLoss(listener);
    }

    @Override
    public @Nullable Rights rightsOf(String file, boolean isForCopy) {
        Path path = directory.resolve(file);
        placement.requireInPlace();
        if (IS_WINDOWS) {
            return IoErrors.call("examine", path, () -> Optional.ofNullable(WindowsRights.of(path)))
                    .orElse(null);
        }
        return IoErrors.call("examine", path, () -> isForCopy ? PosixRights.ofReaching(path) : PosixRights.of(path));
    }

    @Override
    public void createWith(@Nullable Rights newRights) {
        rights = newRights;
    }

    private Path createIfMissing(String file) throws IOException {
        Path path = directory.resolve(file);
        try {
            if (rights == null) {
                Files.createFile(path);
            } else {
                rights.createFile(path);
            }
        } catch (FileAlreadyExistsException exists) {
            // It keeps its rights.
        }
        return path;
    }

    @Override
    public String name() {
        return directory.toString();
    }

    @Override
    public List<String> list() {
        // In this order, because another opener may be creating the directory right now.
        if (!Files.exists(directory)) {
            return List.of();
        }
        if (!Files.isDirectory(directory)) {
            throw new IllegalArgumentException(directory + " is a file, and a store is a directory");
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        } catch (IOException failure) {
            throw IoErrors.failed("list", directory, failure);
        }
    }

    @Override
    public Runnable lock(String lockFile) {
        try {
            createDurably(directory, rights);
            Object key = Platform.existingKeyAt(directory);
            Runnable unlock = DirectoryLock.acquire(directory, key, createIfMissing(lockFile), false);
            placement = new Placement(directory);
            placement.expect(directory, key);
            return () -> {
                placement = new Placement(directory);
                unlock.run();
            };
        } catch (IOException failure) {
            throw IoErrors.failedToGrow("create or lock", directory, failure);
        }
    }

    @Override
    public Runnable excludeWriters(String lockFile, String dataFile) {
        try {
            Object key = Platform.existingKeyAt(directory);
            Object dataKey = Platform.existingKeyAt(directory.resolve(dataFile));
            Path lock = directory.resolve(lockFile);
            Runnable unlock = Files.exists(lock) ? DirectoryLock.acquire(directory, key, lock, true) : () -> {};
            return Cleanup.onFailure(
                    () -> {
                        try (DiskFile data = openForReading(dataFile)) {
                            OwnerRecord.requireNoOwner(data, dataKey, name());
                        }
                        return unlock;
                    },
                    unlock);
        } catch (IOException failure) {
            throw IoErrors.failed("lock", directory, failure);
        }
    }

    /** The caller may have made the directory a moment ago, so its entry is synced even if it exists. */
    private static void createDurably(Path directory, @Nullable Rights rights) throws IOException {
        Path parent = directory.getParent();
        if (parent == null) {
            return;
        }
        if (!Files.isDirectory(parent)) {
            createDurably(parent, null);
        }
        if (!Files.isDirectory(directory)) {
            if (rights == null) {
                Files.createDirectories(directory);
            } else {
                rights.createDirectory(directory);
            }
        }
        if (!IS_WINDOWS && Files.isWritable(parent) && Files.isReadable(parent)) {
            sync(parent);
        }
    }

    @Override
    public long usableBytes() {
        File place = directory.toFile();
        long usable = place.getUsableSpace();
        // A file system that does not report its size reports no space either.
        return usable == 0 && place.getTotalSpace() == 0 ? Long.MAX_VALUE : usable;
    }

    @Override
    public DiskFile open(String file) {
        Path path = directory.resolve(file);
        try {
            placement.requireInPlace();
            return new LocalFile(createIfMissing(file), placement);
        } catch (IOException failure) {
            throw IoErrors.failedToGrow("open", path, failure);
        }
    }

    @Override
    public DiskFile openForReading(String file) {
        return IoErrors.call("open", directory.resolve(file), () -> new ReadOnlyFile(directory.resolve(file)));
    }

    @Override
    public void rename(String from, String to) {
        IoErrors.run(
                "replace",
                directory.resolve(to),
                () -> placement.rename(directory.resolve(from), directory.resolve(to)));
    }

    @Override
    public void delete(String file) {
        IoErrors.run("delete", directory.resolve(file), () -> placement.delete(directory.resolve(file)));
    }

    @Override
    public void syncDirectory() {
        placement.requireInPlace();
        IoErrors.run("sync", directory, () -> sync(directory));
    }

    private static void sync(Path directory) throws IOException {
        try (Handle handle = Handle.open(directory, false)) {
            handle.sync(true);
        }
    }
}
