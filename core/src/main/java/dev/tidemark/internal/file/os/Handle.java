package dev.tidemark.internal.file.os;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One descriptor that an interrupt cannot close, as it would a {@code FileChannel}'s. Any thread may use it. */
public interface Handle extends AutoCloseable {
    /** The file must exist. */
    static Handle open(Path path, boolean isWritable) throws IOException {
        return Platform.IS_WINDOWS ? new WindowsHandle(path, isWritable) : new ChannelHandle(path, isWritable);
    }

    /** Fills {@code target}, which is on the heap, and returns false if the file ends first. */
    boolean read(long position, ByteBuffer target) throws IOException;

    void write(long position, ByteBuffer source) throws IOException;

    long length() throws IOException;

    void setLength(long length) throws IOException;

    void sync(boolean withTimes) throws IOException;

    /** Null if a lock of this process or another is in the way. */
    default @Nullable FileLock tryLock(long position, long length, boolean isShared) throws IOException {
        try {
            return tryLockAlone(position, length, isShared);
        } catch (OverlappingFileLockException heldInThisProcess) {
            return null;
        }
    }

    /** As the JDK's channels do it. */
    @Nullable
    FileLock tryLockAlone(long position, long length, boolean isShared) throws IOException;

    @Override
    void close() throws IOException;
}
