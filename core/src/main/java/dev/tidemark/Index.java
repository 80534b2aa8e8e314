package dev.tidemark;

import dev.tidemark.internal.page.OverflowPages;
import java.util.OptionalLong;

/**
 * Rows in key order. On a handle from {@link Store}, each call is its own commit and any thread may make it. On one
 * from a {@link Transaction}, calls commit together.
 *
 * <pre>{@code
 * long id = jobs.put(Key.of(dueAt, "ada"), payload);
 * jobs.delete(Key.of(dueAt, "ada"), id);   // unless it was rewritten meanwhile
 * }</pre>
 *
 * A write to an index that an {@link Owner} guards throws {@link FencedException}, unless it is that owner's.
 */
public interface Index extends IndexReader {
    /** The largest value: 64 MiB. */
    int MAX_VALUE_BYTES = OverflowPages.MAX_BYTES;

    /** Writes a row, over any that has the key, and returns its id. */
    long put(Key key, byte[] value);

    /** Writes a row unless one has the key, and returns its id if it did. */
    OptionalLong putIfAbsent(Key key, byte[] value);

    /** Rewrites a row if its id is still {@code expectedId}, and returns its new id if it did. */
    OptionalLong replace(Key key, long expectedId, byte[] value);

    /** Deletes a row, and returns whether there was one. */
    boolean delete(Key key);

    /** Deletes a row if its id is still {@code expectedId}, and returns whether it did. */
    boolean delete(Key key, long expectedId);

    /** Deletes every row in a range. Subtrees that match entirely are unlinked unread, and no tombstone is left. */
    Deletion deleteRange(Range range);

    /** Deletes the first {@code limit} rows of a range, in its order. Rows that the id bounds spare do not count. */
    Deletion deleteRange(Range range, long limit);
}
