package dev.tidemark;

import static java.util.Objects.requireNonNull;

/**
 * What a range delete did.
 *
 * <pre>{@code
 * Deletion batch = jobs.deleteRange(cleanup, 1000);
 * while (batch.truncated()) {
 *   batch = jobs.deleteRange(batch.remaining(), 1000);
 * }
 * }</pre>
 *
 * @param deleted the number of rows deleted
 * @param truncated true exactly when the limit left a matching row
 * @param remaining the part of the range past the rows deleted, with the same id bounds; empty unless truncated
 */
public record Deletion(long deleted, boolean truncated, Range remaining) {
    /** Takes no null. */
    public Deletion {
        requireNonNull(remaining, "remaining");
    }
}
