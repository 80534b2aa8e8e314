package dev.tidemark.table;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.util.List;

/** The index that holds a table's rows, each as its codecs encode it and with nothing added. */
record TableRows<K, V>(String table, String indexName, KeyCodec<K> keys, ValueCodec<V> values) {
    TableRows(String table, KeyCodec<K> keys, ValueCodec<V> values) {
        this(table, StoredName.ROWS.of(table), keys, values);
    }

    IndexReader in(StoreReader from) {
        requireStored(from);
        return from.index(indexName);
    }

    boolean isStored(StoreReader from) {
        return from.hasIndex(indexName);
    }

    void requireStored(StoreReader from) {
        if (!isStored(from)) {
            throw new IllegalStateException("There is no table '" + table + "' here. It was dropped, or is newer than"
                    + " this snapshot, or belongs to another store");
        }
    }

    /** As for a map, the columns' names may differ. */
    void requireSameKeyTypes(StoreReader from) {
        List<Column> stored = in(from).columns();
        if (!typesOf(stored).equals(typesOf(keys.columns()))) {
            throw new IllegalArgumentException(
                    "The table '" + table + "' has the primary key " + stored + ", not " + keys.columns());
        }
    }

    private static List<Column.Type> typesOf(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }

    Key encodeKey(K key) {
        Key encoded = requireNonNull(keys.encode(requireNonNull(key, "key")), "The key codec gave null");
        if (encoded.size() != keys.columns().size() || !startsLike(encoded, keys.columns())) {
            throw new IllegalArgumentException(
                    "The table '" + table + "' has the primary key " + keys.columns() + ", not " + encoded);
        }
        return encoded;
    }

    /** Whether the parts have the columns' types, as far as both go. */
    static boolean startsLike(Key key, List<Column> columns) {
        for (int part = Math.min(key.size(), columns.size()) - 1; part >= 0; part--) {
            if (key.type(part) != columns.get(part).type()) {
                return false;
            }
        }
        return true;
    }

    V decode(Row row) {
        try {
            return values.decode(row.value());
        } catch (RuntimeException undecodable) {
            throw new IllegalStateException(
                    "The row " + row.key() + " of the table '" + table + "' does not decode. Replace or remove it",
                    undecodable);
        }
    }
}
