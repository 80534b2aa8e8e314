package dev.tidemark.internal.file;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A {@code RandomAccessFile}. On Windows an asynchronous channel hands each call to another thread, and would let anyone
 * rename or delete the file. While this is open nobody can, so the file's path is as good as its identity.
 */
final class WindowsHandle implements Handle {
    /** The JDK copies up to this much on its stack. */
    private static final int STAGING_BYTES = 8192;

    private final Path path;
    private final boolean isWritable;
    private final RandomAccessFile file;
    private final byte[] staging = new byte[STAGING_BYTES];

    WindowsHandle(Path path, boolean isWritable) throws IOException {
        this.path = path;
        this.isWritable = isWritable;
        // This throws for a missing file, which "rw" would create.
        file = new RandomAccessFile(path.toRealPath().toFile(), isWritable ? "rw" : "r");
    }

    @Override
    public synchronized boolean read(long position, ByteBuffer target) throws IOException {
        file.seek(position);
        while (target.hasRemaining()) {
            int count = file.read(target.array(), target.arrayOffset() + target.position(), target.remaining());
            if (count < 0) {
                return false;
            }
            target.position(target.position() + count);
        }
        return true;
    }

    @Override
    public synchronized void write(long position, ByteBuffer source) throws IOException {
        byte[] bytes = source.remaining() <= STAGING_BYTES ? staging : new byte[Math.min(source.remaining(), 64 << 10)];
        file.seek(position);
        while (source.hasRemaining()) {
            int count = Math.min(source.remaining(), bytes.length);
            source.get(bytes, 0, count);
            file.write(bytes, 0, count);
        }
    }

    @Override
    public synchronized long length() throws IOException {
        return file.length();
    }

    @Override
    public synchronized void setLength(long length) throws IOException {
        file.setLength(length);
    }

    /** Windows syncs only through a handle that may write. */
    @Override
    public void sync(boolean withTimes) throws IOException {
        if (isWritable) {
            file.getFD().sync();
        } else {
            try (Handle writable = new WindowsHandle(path, true)) {
                writable.sync(withTimes);
            }
        }
    }

    /** No interrupt stops this call of a channel, or the lock's release. */
    @Override
    public @Nullable FileLock tryLockAlone(long position, long length, boolean isShared) throws IOException {
        return file.getChannel().tryLock(position, length, isShared);
    }

    @Override
    public synchronized void close() throws IOException {
        file.close();
    }
}
