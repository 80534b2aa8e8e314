package dev.tidemark.table;

import dev.tidemark.Page;
import dev.tidemark.PageToken;
import dev.tidemark.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows of a table, as one commit had them. It pins nothing and needs no closing. The values are decoded when
 * they are first asked for, so {@link #keys} and the tokens work even if one does not decode.
 *
 * @param <K> the type of the primary keys
 * @param <V> the type of the values
 */
public final class TablePage<K, V> {
    private final TableRows<K, V> table;
    private final Page page;
    private final List<Row> rows;
    private volatile @Nullable List<V> values;

    /** {@code rows} are those that the page's own rows lead to. */
    TablePage(TableRows<K, V> table, Page page, List<Row> rows) {
        this.table = table;
        this.page = page;
        this.rows = rows;
    }

    /** The primary keys, in the range's order. */
    public List<K> keys() {
        return rows.stream().map(row -> table.keys().decode(row.key())).toList();
    }

    /**
     * The values, in the range's order.
     *
     * @throws IllegalStateException naming a row that does not decode
     */
    public List<V> values() {
        List<V> decoded = values;
        if (decoded == null) {
            decoded = new ArrayList<>(rows.size());
            for (Row row : rows) {
                decoded.add(table.decode(row));
            }
            decoded = Collections.unmodifiableList(decoded);
            values = decoded;
        }
        return decoded;
    }

    /** Each primary key with its value. */
    public List<Map.Entry<K, V>> entries() {
        List<K> keys = keys();
        return IntStream.range(0, size())
                .mapToObj(i -> Map.entry(keys.get(i), values().get(i)))
                .toList();
    }

    /** How many rows it has. A page stops at 4 MiB, so it can be short of its limit before the end. */
    public int size() {
        return rows.size();
    }

    /** True exactly when another matching row follows. */
    public boolean truncated() {
        return page.truncated();
    }

    /** With the same range, leads to the rows that follow. Present exactly when there are any. */
    public Optional<PageToken> next() {
        return page.next();
    }

    /** With the same range, leads to the rows just before, in the same order. Present exactly when there are any. */
    public Optional<PageToken> previous() {
        return page.previous();
    }

    @Override
    public String toString() {
        return "Table" + page;
    }
}
