package dev.tidemark.internal.file;

import java.util.function.Supplier;

/** Cleans up after a failure without hiding it. */
public final class Cleanup {
    private Cleanup() {}

    public static <T extends Throwable> T after(T failure, Runnable cleanup) {
        try {
            cleanup.run();
        } catch (RuntimeException secondFailure) {
            failure.addSuppressed(secondFailure);
        }
        return failure;
    }

    /** Runs {@code cleanup} only if {@code work} throws. */
    public static <T> T onFailure(Supplier<T> work, Runnable cleanup) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            throw after(failure, cleanup);
        } catch (Error failure) {
            throw after(failure, cleanup);
        }
    }
}
