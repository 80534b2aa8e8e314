package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Key;
import java.util.Optional;

/**
 * What one slice of a {@link Backfill} did.
 *
 * <pre>{@code
 * if (!backfill.run(parents, slice, handler).complete()) scheduleAnotherSlice();
 * }</pre>
 *
 * @param done parents that the slice finished
 * @param late how many of those had turned up at or below the watermark
 * @param kept parents that the handler left for a later slice
 * @param doneThrough the watermark after the slice
 * @param complete whether the job is now complete
 */
public record BackfillReport(long done, long late, long kept, Optional<Key> doneThrough, boolean complete) {
    /** Refuses nulls. */
    public BackfillReport {
        requireNonNull(doneThrough, "doneThrough");
    }
}
