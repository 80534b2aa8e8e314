package dev.tidemark.internal.salvage;

import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Branch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One way in which the copy may differ from the original's last commit. {@code SalvageReport.Loss} is its public form.
 *
 * @param index or null for any
 * @param rows the most that it concerns, or {@link Branch#UNKNOWN}
 */
public record Finding(Kind kind, @Nullable String index, Bounds bounds, long rows, String cause) {
    /** As in the public report. */
    public enum Kind {
        MISSING_ROWS,
        DOUBTFUL_ROWS,
        MISSING_INDEX,
        MISSING_COMMITS
    }

    /** For an index that may have been renamed since. */
    Finding in(String name) {
        return new Finding(kind, name, bounds, rows, cause);
    }

    /** One finding for both if {@code next} goes on where this ends, as the leaves past a file's new end do. Else null. */
    @Nullable
    Finding joinedWith(Finding next) {
        if (kind != next.kind
                || index == null
                || !index.equals(next.index)
                || !Arrays.equals(bounds.high(), next.bounds.low())) {
            return null;
        }
        Bounds both = new Bounds(
                bounds.low(),
                next.bounds.high(),
                Math.min(bounds.idAbove(), next.bounds.idAbove()),
                Math.max(bounds.idAtMost(), next.bounds.idAtMost()));
        return new Finding(kind, index, both, Math.min(rows, next.rows) < 0 ? Branch.UNKNOWN : rows + next.rows, cause);
    }
}
