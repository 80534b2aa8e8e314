package dev.tidemark.internal.store;

import java.util.function.BooleanSupplier;

/** Where work beside the writer runs.  Tests bring their own, which runs it at moments that follow from a seed. */
public interface Background {
    /** Calls {@code step} until it returns false. It may be long before that starts, so nothing may wait for it. */
    void repeat(BooleanSupplier step);

    /** Runs a short task in about half a second. Throws {@code OutOfMemoryError} if no thread can be started for it. */
    void runShortly(Runnable task);

    /** Holds the caller up, so that other work can catch up. */
    void pause(long nanos);
}
