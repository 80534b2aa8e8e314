package dev.tidemark.internal.file;

import dev.tidemark.StoreLockedException;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Keeps a directory to one opener. Closing any channel on the lock file drops the whole process's lock, so a second
 * opener in this JVM must be stopped before it opens one. The system properties are the registry for that, since every
 * class loader shares them. Should the process lose the lock all the same, its {@link Claim} still guards the store.
 */
final class DirectoryLock implements Runnable {
    /** Past the end, since Windows lets nobody read what is locked, not even to copy the directory. */
    private static final long LOCKED_BYTE = 1L << 62;

    private final Path file;
    private final String registryKey;
    private final Handle channel;

    private DirectoryLock(Path file, String registryKey, Handle channel) {
        this.file = file;
        this.registryKey = registryKey;
        this.channel = channel;
    }

    /** A shared lock keeps writers out too, and needs no write access. */
    static DirectoryLock acquire(Path directory, Object directoryKey, Path file, boolean isShared) throws IOException {
        String registryKey = "dev.tidemark.open." + directoryKey;
        if (System.getProperties().putIfAbsent(registryKey, directory.toString()) != null) {
            throw new StoreLockedException("The store at " + directory + " is already open in this process");
        }
        try {

            return new DirectoryLock(file, registryKey, lock(directory, file, isShared));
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

    /** Lets the lock go. */
    @Override
    public void run() {
        try {
            channel.close();
        } catch (IOException failure) {
            throw IoErrors.failed("unlock", file, failure);
        } finally {
            System.clearProperty(registryKey);
        }
    }
}
