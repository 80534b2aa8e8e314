package dev.tidemark.internal.file;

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
}
