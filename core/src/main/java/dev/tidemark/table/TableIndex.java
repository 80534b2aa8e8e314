package dev.tidemark.table;

import static java.util.Objects.requireNonNull;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table's rows in the order of one {@link SecondaryIndex}. Rows with equal keys come in the order of their primary keys.
 *
 * <pre>{@code
 * List<Order> newest = orders.by("customer").page(Range.all().prefix(Key.of("ada")), 50).values();
 * }</pre>
 *
 * <p>Keys are as the index's function gives them, and a range's bounds follow the index's order: on a descending time,
 * {@code from} is the newest. Until the index is whole, every query throws {@link IndexNotReadyException}.
 *
 * @param <K> the type of the primary keys
 * @param <V> the type of the values
 */
public final class TableIndex<K, V> extends TableReader<K, V> {
    /** The store's own budget counts only the entries, so the values that they lead to need another. */
    private static final int PAGE_BUDGET_BYTES = 4 << 20;

    private final TableRows<K, V> rows;
    private final StoredIndex<V> index;
    private final Scope scope;
    private final Builds<V> builds;

    TableIndex(TableRows<K, V> rows, StoredIndex<V> index, Scope scope, Builds<V> builds) {
        this.rows = rows;
        this.index = index;
        this.scope = scope;
        this.builds = builds;
    }

    /** Whether the index is whole, and so answers queries. */
    public boolean isReady() {
        return index.isWhole(scope.reader());
    }

    /**
     * The value of the row with this whole key.
     *
     * @throws UnsupportedOperationException if the index is not unique
     */
    public Optional<V> get(Key key) {
        return find(key).map(rows::decode);
    }

    /** As {@link #get}, with the row's primary key. */
    public Optional<Map.Entry<K, V>> getEntry(Key key) {
        return find(key).map(row -> Map.entry(rows.keys().decode(row.key()), rows.decode(row)));
    }

    private Optional<Row> find(Key key) {
        if (!index.definition.isUnique()) {
            throw new UnsupportedOperationException(
                    "The " + index + " is not unique, so read a page of Range.all().prefix(key)");
        }
        Key stored = index.storedWhole(requireNonNull(key, "key"));
        return scope.read(from -> entries(from).get(stored).map(entry -> rowOf(entry, from.index(rows.indexName()))));
    }

    @Override
    public long count(Range range) {
        Range stored = index.stored(requireNonNull(range, "range"));
        return scope.read(from -> entries(from).count(stored));
    }

    @Override
    TablePage<K, V> read(Range range, int limit, PageQuery query) {
        Range stored = index.stored(range);
        return scope.read(from -> {
            IndexReader entries = entries(from);
            IndexReader table = from.index(rows.indexName());
            // A page that is over the budget is read again with a lower limit, which gives it the right tokens.
            for (int most = limit; ; ) {
                Page page = query.run(entries, stored, most);
                List<Row> found = rowsWithinBudget(page, table);
                if (found.size() == page.rows().size()) {
                    return new TablePage<>(rows, page, found);
                }
                most = found.size();
            }
        });
    }

    private List<Row> rowsWithinBudget(Page page, IndexReader table) {
        List<Row> found = new ArrayList<>(page.rows().size());
        long bytes = 0;
        for (Row entry : page.rows()) {
            Row row = rowOf(entry, table);
            bytes += row.value().length;
            if (bytes > PAGE_BUDGET_BYTES && !found.isEmpty()) {
                break;
            }
            found.add(row);
        }
        return found;
    }

    private IndexReader entries(StoreReader from) {
        if (!index.isWhole(from)) {
            throw builds.notReady(index, from);
        }
        return from.index(index.entries);
    }

    private Row rowOf(Row entry, IndexReader table) {
        Key primaryKey = index.primaryKeyIn(entry);
        return table.get(primaryKey)
                .orElseThrow(() -> new IllegalStateException("The " + index + " lists the row " + primaryKey
                        + ", which was deleted behind the table's back. Change the index's version to rebuild it"));
    }

    @Override
    public String toString() {
        return "TableIndex[" + rows.table() + " by " + index.definition.name() + "]";
    }
}
