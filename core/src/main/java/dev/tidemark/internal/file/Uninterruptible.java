package dev.tidemark.internal.file;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Completes a {@code FileChannel} call or a wait although the caller is interrupted, and leaves the interrupt flag set. */
public final class Uninterruptible {
    private Uninterruptible() {}

    /** Runs a call on a thread that nobody else knows, and so nobody interrupts. */
    public static <T> T call(Callable<T> call) throws IOException {
        // Not a CompletableFuture, whose join may run the caller's other tasks in the middle of a commit.
        FutureTask<T> task = new FutureTask<>(call);
        try {
            new Thread(task, "tidemark-io").start();
        } catch (OutOfMemoryError noThread) {
            boolean wasInterrupted = Thread.interrupted();
            task.run();
            restoreIf(wasInterrupted);
        }
        return get(task);
    }

    public static <T> T get(Future<T> result) throws IOException {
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
            if (failure.getCause() instanceof Error error) {
                throw error;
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
