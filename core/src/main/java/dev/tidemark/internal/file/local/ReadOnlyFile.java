package dev.tidemark.internal.file.local;

import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.os.Handle;
import dev.tidemark.internal.file.os.IoErrors;
import dev.tidemark.internal.file.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A file that another process may be writing. A reader of a data file holds a header by a shared lock on a byte, far past
 * the end, that stands for its sequence. The OS drops the lock of a reader that dies.
 */
final class ReadOnlyFile implements DiskFile {
    static final long FIRST_LOCK_BYTE = 1L << 62;

    /** The JDK lets no two locks of one process overlap, so each reader takes its own byte of a header's. */
    private static final int BYTES_PER_HEADER = 1024;

    /** Closing any descriptor of a file drops all the process's locks on it, so its readers share one. */
    private static final Map<Object, Shared> OPEN = new HashMap<>();

    private static final class Shared {
        final Handle handle;
        final Set<ReadOnlyFile> users = new HashSet<>();

        Shared(Handle handle) {
            this.handle = handle;
        }
    }

    private final Path path;
    private final Object key;
    private final Shared shared;
    private @Nullable FileLock lock;
    private boolean isClosed;

    ReadOnlyFile(Path path) throws IOException {
        this.path = path;
        synchronized (OPEN) {
            Object found;
            Shared opened;
            do {
                found = Platform.existingKeyAt(path);
                opened = OPEN.containsKey(found) ? OPEN.get(found) : openIfStill(path, found);
            } while (opened == null);
            key = found;
            shared = opened;
            shared.users.add(this);
            OPEN.put(key, shared);
        }
    }

    /** Null if the file was replaced meanwhile, as compacting does. */
    private static @Nullable Shared openIfStill(Path path, Object key) throws IOException {
        Handle handle = Handle.open(path, false);
        if (key.equals(Platform.keyAt(path))) {
            return new Shared(handle);
        }
        handle.close();
        return null;
    }

    /** The writer's side. A file system without locks has no readers to wait for. */
    static boolean isHeaderHeld(Handle file, long firstSequence, long lastSequence) {
        try (FileLock probe =
                file.tryLock(lockByte(firstSequence), (lastSequence - firstSequence + 1) * BYTES_PER_HEADER, false)) {
            return probe == null;
        } catch (IOException noLocks) {
            return false;
        }
    }

    private static long lockByte(long sequence) {
        return FIRST_LOCK_BYTE + sequence * BYTES_PER_HEADER;
    }

    /** For a writer in this process that has just closed a descriptor of the file, which on POSIX dropped its readers' locks. */
    static void retakeLocks(Object key) {
        if (Platform.IS_WINDOWS) {
            return;
        }
        synchronized (OPEN) {
            for (ReadOnlyFile reader : OPEN.containsKey(key) ? OPEN.get(key).users : Set.<ReadOnlyFile>of()) {
                FileLock dropped = reader.lock;
                if (dropped != null) {
                    reader.tryLock(dropped.position());
                }
            }
        }
    }

    @Override
    public boolean tryHoldHeader(long sequence) {
        synchronized (OPEN) {
            return tryLock(lockByte(sequence) + ThreadLocalRandom.current().nextInt(BYTES_PER_HEADER));
        }
    }

    private boolean tryLock(long position) {
        try {
            if (lock != null) {
                lock.release();
            }
            lock = shared.handle.tryLock(position, 1, true);
            return lock != null;
        } catch (IOException noLocks) {
            // Then no writer can be there either.
            return true;
        }
    }

    @Override
    public String name() {
        return path.toString();
    }

    @Override
    public long length() {
        return IoErrors.call("measure", path, () -> shared.handle.length());
    }

    @Override
    public boolean read(long position, byte[] target) {
        return IoErrors.call("read", path, () -> shared.handle.read(position, ByteBuffer.wrap(target)));
    }

    /** Makes what the writer has written durable, so that what is read from it cannot be taken back. */
    @Override
    public void sync() {
        try {
            shared.handle.sync(false);
        } catch (IOException readOnlyMedium) {
            // A writer hears of a real failure through its own descriptor.
        }
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            if (!isClosed) {
                isClosed = true;
                try {
                    if (lock != null) {
                        lock.release();
                    }
                    shared.users.remove(this);
                    if (shared.users.isEmpty()) {
                        OPEN.remove(key);
                        shared.handle.close();
                    }
                } catch (IOException failure) {
                    throw IoErrors.failed("close", path, failure);
                }
            }
        }
    }
}
