package dev.tidemark;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads the rows of one index. Each call sees one whole commit, and never waits for a writer.
 *
 * <pre>{@code
 * Page due = jobs.page(Range.all().through(Key.of(Instant.now())), 50);
 * }</pre>
 *
 * A key or range that does not fit the columns, or a limit below 1, throws {@code IllegalArgumentException}. A
 * handle whose store, snapshot or transaction has ended, or whose index was dropped or renamed, throws {@code
 * IllegalStateException}.
 */
public interface IndexReader {
    /** The index's name. */
    String name();

    /** The parts of its key. */
    List<Column> columns();

    /** The row with this whole key. */
    Optional<Row> get(Key key);

    /** The first rows of a range: at most {@code limit}, and no more than the byte budget allows. */
    Page page(Range range, int limit);

    /**
     * The rows of a range that {@code token} leads to.
     *
     * @throws InvalidTokenException if the token comes from another index or direction
     */
    Page page(Range range, PageToken token, int limit);

    /**
     * The rows of a range that follow its first {@code offset}, for a page by its number. It skips whole subtrees by their
     * counts, so it reads the pages that {@link #count} would and no skipped row. Past the end the page is empty, and
     * {@link Page#previous} leads to the last rows. Writes move the rows between offsets, so use the page's tokens to go on.
     *
     * @throws IllegalArgumentException if the offset is negative
     */
    Page pageAt(Range range, long offset, int limit);

    /** The number of rows in a range. Subtrees that match entirely, or not at all, are not read. */
    long count(Range range);

    /** At least every id that this reader can see, and below every id committed later. */
    long lastId();

    /**
     * The rows of a range, read a page at a time as they are consumed. It pins nothing and needs no closing. Each page
     * sees the latest commit; for one commit throughout, stream from a {@link Snapshot}.
     */
    Stream<Row> stream(Range range);
}
