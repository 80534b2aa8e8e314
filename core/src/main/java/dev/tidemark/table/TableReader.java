package dev.tidemark.table;

import static java.util.Objects.requireNonNull;

import dev.tidemark.IndexReader;
import dev.tidemark.Page;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A table's rows in one order: a {@link Table}'s by primary key, or a {@link TableIndex}'s. Each call sees one whole commit,
 * and never waits for a writer.
 *
 * @param <K> the type of the primary keys
 * @param <V> the type of the values
 */
public abstract sealed class TableReader<K, V> permits Table, TableIndex {
    private static final int FIRST_STREAMED_ROWS = 16;
    private static final int MAX_STREAMED_ROWS = 1024;

    /** Reads a page of the index that has this order. */
    interface PageQuery {
        Page run(IndexReader index, Range stored, int limit);
    }

    TableReader() {}

    abstract TablePage<K, V> read(Range range, int limit, PageQuery query);

    /** The number of rows in a range. It reads only the range's edges. */
    public abstract long count(Range range);

    /** The first rows of a range. */
    public final TablePage<K, V> page(Range range, int limit) {
        return read(requireNonNull(range, "range"), limit, IndexReader::page);
    }

    /**
     * The rows of a range that {@code token} leads to.
     *
     * @throws dev.tidemark.InvalidTokenException if it comes from another index or direction, or from before a rebuild
     */
    public final TablePage<K, V> page(Range range, PageToken token, int limit) {
        requireNonNull(token, "token");
        return read(requireNonNull(range, "range"), limit, (index, stored, most) -> index.page(stored, token, most));
    }

    /** The rows of a range that follow its first {@code offset}, which are counted without being read. */
    public final TablePage<K, V> pageAt(Range range, long offset, int limit) {
        return read(requireNonNull(range, "range"), limit, (index, stored, most) -> index.pageAt(stored, offset, most));
    }

    /**
     * The rows of a range, read a page at a time as they are consumed. It needs no closing. Each page sees the latest
     * commit, so a row whose key changes meanwhile can come twice or not at all. For one commit throughout, stream from a
     * snapshot.
     */
    public final Stream<Map.Entry<K, V>> stream(Range range) {
        return Stream.iterate(
                        page(range, FIRST_STREAMED_ROWS),
                        page -> page != null,
                        page -> page.next()
                                .map(token -> page(range, token, Math.min(4 * page.size(), MAX_STREAMED_ROWS)))
                                .orElse(null))
                .flatMap(page -> page.entries().stream());
    }
}
