package dev.tidemark.work.timer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Key;
import dev.tidemark.Range;

/**
 * A range of timers or dead letters whose id bounds go by the scheduling. The store cannot apply them, since each retry
 * and occurrence is a new row with a higher id.
 *
 * @param rows the rows that can be in the range
 */
public record SchedulingRange(Range rows, long idAbove, long idAtMost) {
    public static SchedulingRange of(Range range) {
        Key bounds = requireNonNull(range, "range").toKey();
        long idAbove = bounds.getLong(2);
        return new SchedulingRange(range.anyId().idAbove(idAbove), idAbove, bounds.getLong(3));
    }

    public boolean boundsIds() {
        return idAbove > 0 || idAtMost < Long.MAX_VALUE;
    }

    /** Whether it holds a timer that is among its {@link #rows}. */
    public boolean admits(Timer timer) {
        long id = timer.history().schedulingId();
        return id > idAbove && id <= idAtMost;
    }
}
