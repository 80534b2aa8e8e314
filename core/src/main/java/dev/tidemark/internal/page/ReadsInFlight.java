package dev.tidemark.internal.page;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Puts off something that no read may meet until none is under way, and lets none start after that. Each thread counts in
 * a cache line that few others use.
 */
public final class ReadsInFlight {
    private static final int STRIPES = 16;
    private static final int INTS_PER_STRIPE = 16;

    private final AtomicIntegerArray counts = new AtomicIntegerArray(STRIPES * INTS_PER_STRIPE);
    private final AtomicReference<@Nullable Runnable> pending = new AtomicReference<>();
    private volatile boolean isClosed;

    /** Returns whether the read may go ahead. The same thread calls {@link #exit} either way. */
    public boolean enter() {
        counts.getAndIncrement(stripe());
        return !isClosed;
    }

    public void exit() {
        counts.getAndDecrement(stripe());
        if (isClosed) {
            runIfQuiet();
        }
    }

    @SuppressWarnings("deprecation") // Its successor came with Java 19.
    private static int stripe() {
        return ((int) Thread.currentThread().getId() & (STRIPES - 1)) * INTS_PER_STRIPE;
    }

    /** Runs {@code action} now, or on the thread of the last read as that ends. */
    void close(Runnable action) {
        isClosed = true;
        pending.set(action);
        runIfQuiet();
    }

    private void runIfQuiet() {
        for (int stripe = 0; stripe < STRIPES; stripe++) {
            if (counts.get(stripe * INTS_PER_STRIPE) != 0) {
                return;
            }
        }
        Runnable action = pending.getAndSet(null);
        if (action != null) {
            action.run();
        }
    }
}
