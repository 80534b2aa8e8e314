package dev.tidemark;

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
 * @param losses none if the copy is whole
 */
public record SalvageReport(long rows, List<Loss> losses) {
    /** Keeps its own copy of the list. */
    public SalvageReport {
        losses = List.copyOf(losses);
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
        /** Every row concerned has a higher id. */
        public long idAbove() {
            return range.bounds.idAbove();
        }

        /** No row concerned has a higher id. */
        public long idAtMost() {
            return range.bounds.idAtMost();
        }
    }
}
