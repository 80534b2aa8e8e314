package dev.tidemark.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.Watermark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the store holds for a table, and the changes to it.
 *
 * <p>The store has only the indexes of the latest opening, and a watermark has the digest of their definitions. Every change
 * checks that first, so no handle can write a row past an index that it does not know.
 *
 * <p>A change runs all the user's code and makes all its checks before its first write. After that only the store can fail,
 * which ends the transaction. So a caller who catches an exception never commits half a change.
 */
final class StoredTable<K, V> {
    private static final long FORMAT = 1;

    /** A row that is ready to be written, with its entry in each index. */
    @SuppressWarnings("ArrayRecordComponent")
    record Encoded<V>(Key primaryKey, V value, byte[] bytes, List<@Nullable Key> entries) {}

    final TableRows<K, V> rows;
    final List<StoredIndex<V>> indexes = new ArrayList<>();

    private final String definitionName;
    private final String lastIdName;
    private final Optional<Key> definition;

    StoredTable(TableRows<K, V> rows, List<SecondaryIndex<? super V>> definitions) {
        this.rows = rows;
        definitionName = StoredName.DEFINITION.of(rows.table());
        lastIdName = StoredName.LAST_ID.of(rows.table());
        for (SecondaryIndex<? super V> index : definitions) {
            if (find(index.name()) != null) {
                throw new IllegalArgumentException(
                        "The table '" + rows.table() + "' has two indexes called '" + index.name() + "'");
            }
            indexes.add(new StoredIndex<>(index, rows));
        }
        String all =
                definitions.stream().map(SecondaryIndex::signature).sorted().collect(joining());
        definition = Optional.of(Key.of(FORMAT, UUID.nameUUIDFromBytes(all.getBytes(UTF_8))));
    }

    @Nullable
    StoredIndex<V> find(String name) {
        for (StoredIndex<V> index : indexes) {
            if (index.definition.name().equals(name)) {
                return index;
            }
        }
        return null;
    }

    List<String> storedNames() {
        return Stream.concat(
                        Stream.of(definitionName, lastIdName, rows.indexName()),
                        indexes.stream().flatMap(index -> index.storedNames().stream()))
                .toList();
    }

    /** Refuses a stored table that these codecs, or this release, cannot read. */
    void requireReadable(StoreReader from) {
        requireKnownFormat(from, definitionName);
        if (rows.isStored(from)) {
            rows.requireSameKeyTypes(from);
        }
    }

    static void requireKnownFormat(StoreReader from, String definitionName) {
        if (from.doneThrough(definitionName)
                .filter(key -> !key.get(0).equals(FORMAT))
                .isPresent()) {
            throw new UnsupportedFormatException("A newer release wrote '" + definitionName + "'");
        }
    }

    boolean isStoredAsDefined(StoreReader from) {
        return from.doneThrough(definitionName).equals(definition) && rows.isStored(from);
    }

    /** Creates the table if it is missing, drops the indexes that are not defined as they are here, and creates the rest. */
    void define(Transaction tx) {
        requireReadable(tx);
        boolean isNew = !rows.isStored(tx);
        for (String name : storedIndexes(tx)) {
            StoredIndex<V> index = find(name);
            if (isNew || index == null || !index.isStored(tx)) {
                StoredIndex.drop(tx, rows.table(), name);
            }
        }
        if (isNew) {
            tx.index(rows.indexName(), rows.keys().columns().toArray(Column[]::new));
        }
        boolean isEmpty = rows.in(tx).count(Range.all()) == 0;
        indexes.stream().filter(index -> !index.isStored(tx)).forEach(index -> index.create(tx, isEmpty));
        Watermark mark = tx.watermark(definitionName);
        mark.reset();
        mark.advance(definition.orElseThrow());
    }

    private List<String> storedIndexes(Transaction tx) {
        return StoredName.ENTRIES.among(tx.indexNames(), rows.table());
    }

    void drop(Transaction tx) {
        tx.dropIndex(rows.indexName());
        storedIndexes(tx).forEach(name -> StoredIndex.drop(tx, rows.table(), name));
        tx.watermark(definitionName).reset();
        tx.watermark(lastIdName).reset();
    }

    /** The rows, for a change that will keep every index. */
    Index rowsToChange(Transaction tx) {
        if (!isStoredAsDefined(tx)) {
            rows.requireStored(tx);
            throw new IllegalStateException("The table '" + rows.table() + "' has since been opened with other indexes,"
                    + " which a write from here would leave stale. Write through that opening, or open it again");
        }
        return tx.index(rows.indexName());
    }

    Encoded<V> encode(Key primaryKey, V value) {
        byte[] bytes =
                requireNonNull(rows.values().encode(requireNonNull(value, "value")), "The value codec gave null");
        List<@Nullable Key> entries = new ArrayList<>(indexes.size());
        for (StoredIndex<V> index : indexes) {
            entries.add(index.entryOf(primaryKey, value));
        }
        return new Encoded<>(primaryKey, value, bytes, entries);
    }

    /** Returns whether the row is new. */
    boolean put(Transaction tx, Encoded<V> row) {
        Index stored = rowsToChange(tx);
        for (int i = 0; i < indexes.size(); i++) {
            Key entry = row.entries.get(i);
            if (entry != null) {
                indexes.get(i).requireFree(tx, entry, row.value);
            }
        }
        // The row goes first: it is what a fence, or the limit on a value, refuses.
        boolean isNew = stored.putIfAbsent(row.primaryKey, row.bytes).isPresent();
        if (!isNew) {
            stored.put(row.primaryKey, row.bytes);
        }
        for (int i = 0; i < indexes.size(); i++) {
            indexes.get(i).set(tx, row.primaryKey, row.entries.get(i), isNew);
        }
        return isNew;
    }

    boolean remove(Transaction tx, Key primaryKey) {
        boolean wasThere = rowsToChange(tx).delete(primaryKey);
        if (wasThere) {
            indexes.forEach(index -> index.set(tx, primaryKey, null, false));
        }
        return wasThere;
    }

    long clear(Transaction tx) {
        long removed = rowsToChange(tx).deleteRange(Range.all()).deleted();
        for (StoredIndex<V> index : indexes) {
            tx.index(index.entries).deleteRange(Range.all());
            tx.index(index.keys).deleteRange(Range.all());
        }
        return removed;
    }

    long nextId(Transaction tx) {
        Index stored = rowsToChange(tx);
        long last = tx.doneThrough(lastIdName).map(key -> key.getLong(0)).orElse(0L);
        if (rows.keys().columns().get(0).type() == Column.Type.INT64) {
            for (var highest :
                    stored.page(Range.all().after(Key.of(last)).reversed(), 1).rows()) {
                last = highest.key().getLong(0);
            }
        }
        if (last == Long.MAX_VALUE) {
            throw new IllegalStateException("The table '" + rows.table() + "' has no id left above " + last);
        }
        tx.watermark(lastIdName).advance(Key.of(last + 1));
        return last + 1;
    }
}
