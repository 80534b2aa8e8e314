package dev.tidemark.work.timer;

import dev.tidemark.Key;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Rows;
import java.util.Optional;

/** What is noted about a whole queue, as the bits of one watermark. It shares its name, and so its guard, with an index. */
public enum Flag {
    PAUSED(1),
    /** A timer has been given a priority, so a worker cannot go by the due order alone. */
    HAS_PRIORITIES(2),
    /** The attempts that are under way were cut off by an orderly exit, and not by a crash. */
    EXITED(4);

    private final long bit;

    Flag(long bit) {
        this.bit = bit;
    }

    public boolean isSet(StoreReader from, RunningRows queue) {
        return (bits(from, queue) & bit) != 0;
    }

    public void set(Transaction tx, RunningRows queue, boolean isSet) {
        long bits = isSet ? bits(tx, queue) | bit : bits(tx, queue) & ~bit;
        Rows.set(tx, queue.name(), bits == 0 ? Optional.empty() : Optional.of(Key.of(bits)));
    }

    private static long bits(StoreReader from, RunningRows queue) {
        return from.doneThrough(queue.name()).map(key -> key.getLong(0)).orElse(0L);
    }
}
