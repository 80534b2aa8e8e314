package dev.tidemark.work.timer;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Counts the writes that cancel, replace or move an owner's timers, so that a tick need not read each timer again while
 * there have been none. Scheduling a new timer does not count, nor does a tick's removal of the timers that it holds.
 *
 * <p>A write is counted before it commits, so a page that is read after the count can still show the timer. A page is
 * therefore trusted only if every write counted was known to have ended before it was read.
 */
public final class Removals {
    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong ended = new AtomicLong();

    /** Call it inside the transaction. */
    public void note() {
        begun.incrementAndGet();
    }

    public long count() {
        return begun.get();
    }

    /** Call it once a transaction that read this {@link #count} has committed, since all before it have then ended. */
    public void endedThrough(long count) {
        ended.accumulateAndGet(count, Math::max);
    }

    /** Returns a test of whether the timers that are read from now on are still as they were read. */
    public BooleanSupplier watch() {
        long known = ended.get();
        return () -> begun.get() == known;
    }
}
