package dev.tidemark.internal.file;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Completes a {@code FileChannel} call or a wait although the caller is interrupted, and leaves the interrupt flag set. */
public final class Uninterruptible {
    /** A call that can be repeated, and that opens its channel again if an interrupt closed it. */
    interface ChannelCall<T> {
        T run() throws IOException;
    }

    private Uninterruptible() {}

    static <T> T call(ChannelCall<T> call) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            return onOwnThread(call);
        }
        try {
            return call.run();
        } catch (ClosedByInterruptException interrupted) {
            return onOwnThread(call);
        }
    }

    /** A retry on the caller's thread might be interrupted for ever. Nobody knows this thread. */
    private static <T> T onOwnThread(ChannelCall<T> call) throws IOException {
        // Not a CompletableFuture, whose join may run the caller's other tasks in the middle of a commit.
        FutureTask<T> task = new FutureTask<>(call::run);
        new Thread(task, "tidemark-io").start();
        return get(task);
    }

    static <T> T get(Future<T> result) throws IOException {
        boolean wasInterrupted = false;
        try {
            while (true) {
                try {
                    return result.get();
                } catch (InterruptedException interrupted) {
                    wasInterrupted = true;
                }
            }
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof IOException io) {
                throw io;
            }
            throw failure.getCause() instanceof RuntimeException unchecked
                    ? unchecked
                    : new CompletionException(failure.getCause());
        } finally {
            restoreIf(wasInterrupted);
        }
    }

    public static void sleep(long nanos) {
        boolean wasInterrupted = false;
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            wasInterrupted |= Thread.interrupted();
            LockSupport.parkNanos(left);
        }
        restoreIf(wasInterrupted);
    }

    private static void restoreIf(boolean wasInterrupted) {
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
