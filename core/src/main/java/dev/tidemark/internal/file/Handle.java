package dev.tidemark.internal.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * One descriptor that an interrupt cannot close, as it would a {@code FileChannel}'s. An asynchronous channel is immune,
 * and with an executor that runs each call at once it costs no thread and no hand-over.
 */
final class Handle implements AutoCloseable {
    /** The JDK copies a heap buffer to direct memory of the same size, and keeps that for the thread. */
    private static final int MAX_HEAP_BYTES = 16 << 10;

    private static final ExecutorService ON_CALLER = new OnCaller();

    private final AsynchronousFileChannel channel;

    Handle(Path path, OpenOption... options) throws IOException {
        channel = AsynchronousFileChannel.open(path, Set.of(options), ON_CALLER);
    }

    /** Fills {@code target}, and returns false if the file ends first. */
    boolean read(long position, ByteBuffer target) throws IOException {
        for (long at = position; target.hasRemaining(); ) {
            int count = Uninterruptible.get(channel.read(nextPart(target), at));
            if (count < 0) {
                return false;
            }
            at += count;
            target.position(target.position() + count);
        }
        return true;
    }

    void write(long position, ByteBuffer source) throws IOException {
        for (long at = position; source.hasRemaining(); ) {
            int start = source.position();
            int count = Uninterruptible.get(channel.write(source.isDirect() ? source : nextPart(source), at));
            at += count;
            source.position(start + count);
        }
    }

    private static ByteBuffer nextPart(ByteBuffer buffer) {
        return buffer.slice(
                buffer.position(),
                buffer.isDirect() ? buffer.remaining() : Math.min(buffer.remaining(), MAX_HEAP_BYTES));
    }

    long length() throws IOException {
        return channel.size();
    }

    void setLength(long length) throws IOException {
        if (length > channel.size()) {
            write(length - 1, ByteBuffer.allocate(1));
        } else {
            channel.truncate(length);
        }
    }

    void sync(boolean withTimes) throws IOException {
        channel.force(withTimes);
    }

    boolean tryLock() throws IOException {
        return channel.tryLock() != null;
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
