package dev.tidemark.internal.file.os;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tidemark.internal.file.Uninterruptible;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An asynchronous channel. With an executor that runs each call at once, it costs no thread and no hand-over. */
final class ChannelHandle implements Handle {
    private static final int STAGING_BYTES = 16 << 10;

    /**
     * For bytes on the heap. The JDK would copy them to direct memory that it allocates for each thread, and that fails once
     * the service has taken all there is.
     */
    private static final Queue<ByteBuffer> STAGING = new ArrayBlockingQueue<>(16);

    private static int stocked;

    /** Not in a static initializer, whose failure would last as long as the process. */
    private static synchronized void stock() {
        for (; stocked < 4; stocked++) {
            STAGING.offer(ByteBuffer.allocateDirect(STAGING_BYTES));
        }
    }

    private static final ExecutorService ON_CALLER = new OnCaller();

    private final AsynchronousFileChannel channel;

    ChannelHandle(Path path, boolean isWritable) throws IOException {
        stock();
        channel = AsynchronousFileChannel.open(path, isWritable ? Set.of(READ, WRITE) : Set.of(READ), ON_CALLER);
    }

    @Override
    public boolean read(long position, ByteBuffer target) throws IOException {
        ByteBuffer staging = borrow();
        try {
            for (long at = position; target.hasRemaining(); ) {
                int count = Uninterruptible.get(
                        channel.read(staging.clear().limit(Math.min(target.remaining(), STAGING_BYTES)), at));
                if (count < 0) {
                    return false;
                }
                at += count;
                target.put(staging.flip());
            }
            return true;
        } finally {
            STAGING.offer(staging);
        }
    }

    @Override
    public void write(long position, ByteBuffer source) throws IOException {
        if (source.isDirect()) {
            writeDirect(position, source);
            return;
        }
        ByteBuffer staging = borrow();
        try {
            for (long at = position; source.hasRemaining(); at += staging.limit()) {
                int count = Math.min(source.remaining(), STAGING_BYTES);
                writeDirect(at, staging.clear().limit(count).put(0, source, source.position(), count));
                source.position(source.position() + count);
            }
        } finally {
            STAGING.offer(staging);
        }
    }

    private void writeDirect(long position, ByteBuffer source) throws IOException {
        for (long at = position; source.hasRemaining(); ) {
            at += Uninterruptible.get(channel.write(source, at));
        }
    }

    private static ByteBuffer borrow() {
        ByteBuffer spare = STAGING.poll();
        try {
            return spare != null ? spare : ByteBuffer.allocateDirect(STAGING_BYTES);
        } catch (OutOfMemoryError refused) {
            // Another thread has one, for the length of a read or a write.
            while ((spare = STAGING.poll()) == null) {
                Uninterruptible.sleep(100_000);
            }
            return spare;
        }
    }

    @Override
    public long length() throws IOException {
        return channel.size();
    }

    @Override
    public void setLength(long length) throws IOException {
        if (length > channel.size()) {
            write(length - 1, ByteBuffer.allocate(1));
        } else {
            channel.truncate(length);
        }
    }

    @Override
    public void sync(boolean withTimes) throws IOException {
        channel.force(withTimes);
    }

    @Override
    public @Nullable FileLock tryLockAlone(long position, long length, boolean isShared) throws IOException {
        return channel.tryLock(position, length, isShared);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    /** No completion handler is ever given, so running on the caller cannot recurse. */
    private static final class OnCaller extends AbstractExecutorService {
        @Override
        public void execute(Runnable call) {
            call.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
