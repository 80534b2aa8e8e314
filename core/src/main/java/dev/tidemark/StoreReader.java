package dev.tidemark;

import java.util.Optional;

/**
 * What a {@link Store}, a {@link Snapshot} and a {@link Transaction} can all be asked, so that code which only reads is
 * written once. A store answers each call from its latest commit, a snapshot from its one commit, and a transaction with
 * its own writes.
 *
 * <pre>{@code
 * static long backlog(StoreReader from) {
 *   return from.hasIndex("jobs") ? from.index("jobs").count(Range.all()) : 0;
 * }
 * }</pre>
 */
public interface StoreReader {
    /** An existing index. Throws {@code IllegalArgumentException} if there is none of this name. */
    IndexReader index(String name);

    /** Whether there is an index of this name. */
    boolean hasIndex(String name);

    /** The key that a watermark has reached, or empty if it has none. */
    Optional<Key> doneThrough(String watermarkName);
}
