package dev.tidemark.internal.file;

/**
 * When a mapping's file has shrunk or its disk fails, a read yields junk and a store is dropped, and either raises {@code
 * InternalError}. In compiled code, Java 17 holds that error back until the thread next calls into the JVM's runtime,
 * which may be far into the caller's code.
 */
public final class MappingFault {
    /** Not a constant, or the compiler would allocate inline. */
    private static volatile int rows = 1;

    private MappingFault() {}

    /** For an access that has already failed: takes any error that is held back, so that it strikes nothing else. */
    public static void absorbPending() {
        try {
            // Allocating an array of arrays always calls into the runtime.
            rows = new byte[rows][0].length;
        } catch (InternalError heldBack) {
            // The caller reports the failure.
        }
    }
}
