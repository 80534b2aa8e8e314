package dev.tidemark;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What {@link Store#salvage} copied, and every way in which the copy may differ from the original's last commit.
 *
 * <pre>{@code
 * SalvageReport report = Store.salvage(damaged, rescued);
 * report.losses().forEach(loss -> log.warn("{} in {}: {}", loss.kind(), loss.index(), loss.cause()));
 * }</pre>
 *
 * @param rows the rows in the copy
 * @param losses none if every row of the original could be read
 * @param doubtfulWatermarks those that were set after a missing commit, and so may be past work that is missing
 * @param workLosses what the queues, expiring maps, drains and backfills lack, now that each is consistent again
 */
public record SalvageReport(long rows, List<Loss> losses, List<String> doubtfulWatermarks, List<WorkLoss> workLosses) {
    /** Keeps its own copies of the lists. */
    public SalvageReport {
        losses = List.copyOf(requireNonNull(losses, "losses"));
        doubtfulWatermarks = List.copyOf(requireNonNull(doubtfulWatermarks, "doubtfulWatermarks"));
        workLosses = List.copyOf(requireNonNull(workLosses, "workLosses"));
    }

    /** A report in which no watermark or workflow is concerned. */
    public SalvageReport(long rows, List<Loss> losses) {
        this(rows, losses, List.of(), List.of());
    }

    /** What a loss means for the rows in its range. */
    public enum Kind {
        /** The copy may lack them. */
        MISSING_ROWS,
        /** The copy has them, but they may have been deleted or overwritten. */
        DOUBTFUL_ROWS,
        /** The copy lacks the index, or has only an earlier one of its name. */
        MISSING_INDEX,
        /** The copy lacks their changes to rows, indexes, watermarks and owners. The cause gives the ids that they wrote. */
        MISSING_COMMITS
    }

    /**
     * One part of the store that could not be read.
     *
     * @param kind what it means
     * @param index the index, or empty if it can be any
     * @param range holds every row concerned, by key and by id. The copy's index takes it, to list or delete them.
     * @param after the copy's nearest key below the range, if it has one
     * @param before the copy's nearest key above the range, if it has one
     * @param rows the most rows that it concerns, if that is known
     * @param cause the damage, with its file and place
     */
    public record Loss(
            Kind kind,
            Optional<String> index,
            Range range,
            Optional<Key> after,
            Optional<Key> before,
            OptionalLong rows,
            String cause) {
        /** Takes no null. */
        public Loss {
            requireNonNull(kind, "kind");
            requireNonNull(index, "index");
            requireNonNull(range, "range");
            requireNonNull(after, "after");
            requireNonNull(before, "before");
            requireNonNull(rows, "rows");
            requireNonNull(cause, "cause");
        }

        /** Every row concerned has a higher id. */
        public long idAbove() {
            return range.bounds.idAbove();
        }

        /** No row concerned has a higher id. */
        public long idAtMost() {
            return range.bounds.idAtMost();
        }
    }

    /** What a workflow has lost, and what the keys of that loss are. */
    public enum WorkKind {
        /** Timers, by identity. */
        TIMERS,
        /** The id, attempts and recurrence of timers, by identity. Each is left as a plain timer. */
        TIMER_HISTORIES,
        /** Dead letters, by id. */
        DEAD_LETTERS,
        /** The times, attempts and errors of dead letters, by identity and id. They can still be redriven. */
        DEAD_LETTER_HISTORIES,
        /** Entries of an expiring map, by key. */
        ENTRIES,
        /** A drain's positions and failures. It has no keys. */
        DRAIN_POSITIONS,
        /** Some of a backfill's progress, so that parents may run again. It has no keys. */
        BACKFILL_PROGRESS,
        /** Unknown, since the workflow has rows that this release cannot read. It was copied as it was found. */
        UNCHECKED
    }

    /**
     * All of one kind that one workflow is known to have lost. What left no row in any index cannot be named, and shows
     * only in {@link #losses}.
     *
     * @param kind what was lost
     * @param workflow the name of the queue, map, drain or backfill
     * @param count how many keys there are
     * @param keys the first 1,000
     * @param listedIn if there are more, an index of the copy whose keys are all of them
     * @param description what it means, for people
     */
    public record WorkLoss(
            WorkKind kind, String workflow, long count, List<Key> keys, Optional<String> listedIn, String description) {
        /** Keeps its own copy of the list. */
        public WorkLoss {
            requireNonNull(kind, "kind");
            requireNonNull(workflow, "workflow");
            requireNonNull(listedIn, "listedIn");
            requireNonNull(description, "description");
            keys = List.copyOf(requireNonNull(keys, "keys"));
        }
    }
}
