package dev.tidemark.internal.file.lock;

import dev.tidemark.StoreLockedException;
import dev.tidemark.internal.file.os.Handle;
import dev.tidemark.internal.file.os.IoErrors;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Keeps a directory to one opener. Closing any channel on the lock file drops the whole process's lock, so a second
 * opener in this JVM must be stopped before it opens one. The system properties are the registry for that, since every
 * class loader shares them. Should the process lose the lock all the same, its {@link OwnerRecord} still guards the store.
 */
public final class DirectoryLock {
    /** Past the end, since Windows lets nobody read what is locked, not even to copy the directory. */
    private static final long LOCKED_BYTE = 1L << 62;

    private DirectoryLock() {}

    /** A shared lock keeps writers out too, and needs no write access. Running the result lets it go. */
    public static Runnable acquire(Path directory, Object directoryKey, Path file, boolean isShared)
            throws IOException {
        String registryKey = "dev.tidemark.open." + directoryKey;
        if (System.getProperties().putIfAbsent(registryKey, directory.toString()) != null) {
            throw new StoreLockedException("The store at " + directory + " is already open in this process");
        }
        try {
            Handle channel = lock(directory, file, isShared);
            return () -> {
                try {
                    IoErrors.run("unlock", file, channel::close);
                } finally {
                    System.clearProperty(registryKey);
                }
            };
        } catch (IOException | RuntimeException failure) {
            System.clearProperty(registryKey);
            throw failure;
        }
    }

    private static Handle lock(Path directory, Path file, boolean isShared) throws IOException {
        Handle channel = Handle.open(file, !isShared);
        try {
            if (channel.tryLock(LOCKED_BYTE, 1, isShared) == null) {
                throw new StoreLockedException("The store at " + directory + " is already open in another process");
            }
            return channel;
        } catch (IOException | RuntimeException failure) {
            channel.close();
            throw failure;
        }
    }
}
