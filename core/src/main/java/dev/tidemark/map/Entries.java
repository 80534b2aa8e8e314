package dev.tidemark.map;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one view, in the map's types: the few operations that the map and its collections are made of. */
record Entries<K, V>(Access access, KeyCodec<K> keys, ValueCodec<V> values, Span span) {
    static <K, V> Entries<K, V> of(Access access, KeyCodec<K> keys, ValueCodec<V> values) {
        IndexReader index = access.reader();
        if (!typesOf(index.columns()).equals(typesOf(keys.columns()))) {
            throw new IllegalArgumentException("The index '" + index.name() + "' has the columns " + index.columns()
                    + ", and the key codec is for " + keys.columns());
        }
        return new Entries<>(access, keys, values, Span.all(keys.columns().size()));
    }

    private static List<Column.Type> typesOf(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }

    Entries<K, V> within(Span narrower) {
        return new Entries<>(access, keys, values, narrower);
    }

    Span.Bound bound(K key, boolean isInclusive) {
        return new Span.Bound(keys.encode(key), isInclusive);
    }

    K keyOf(Row row) {
        return keys.decode(row.key());
    }

    V valueOf(Row row) {
        return values.decode(row.value());
    }

    Map.Entry<K, V> entryOf(Row row) {
        return Map.entry(keyOf(row), valueOf(row));
    }

    long count() {
        return access.reader().count(span.range());
    }

    Stream<Row> rows() {
        return access.reader().stream(span.range());
    }

    @Nullable
    Row first(Range range) {
        List<Row> rows = access.reader().page(range, 1).rows();
        return rows.isEmpty() ? null : rows.get(0);
    }

    /** Counts, so that a large value is not copied. */
    boolean containsKey(Object key) {
        Key stored = lookUp(key);
        return stored != null && access.reader().count(Range.all().prefix(stored)) > 0;
    }

    @Nullable
    Row row(Object key) {
        Key stored = lookUp(key);
        return stored == null ? null : access.reader().get(stored).orElse(null);
    }

    @Nullable
    V get(Object key) {
        Row row = row(key);
        return row == null ? null : valueOf(row);
    }

    private @Nullable V get(IndexReader index, Key key) {
        Row row = index.get(key).orElse(null);
        return row == null ? null : valueOf(row);
    }

    /** Null if the view cannot hold the key. A key of another class gives {@code ClassCastException}. */
    @SuppressWarnings("unchecked")
    private @Nullable Key lookUp(Object key) {
        try {
            Key stored = keys.encode((K) key);
            return stored.size() == span.keyParts() && span.contains(stored) ? stored : null;
        } catch (IllegalArgumentException unstorable) {
            return null;
        }
    }

    private Key writable(K key) {
        Span.Bound bound = bound(key, true);
        span.requireAdmitted(bound);
        return bound.key();
    }

    /** Writes without reading what was there. */
    void set(K key, V value) {
        Key stored = writable(key);
        byte[] bytes = values.encode(value);
        access.write(index -> index.put(stored, bytes));
    }

    /** Writes over any value, or if {@code mayAdd} over none. Returns the old one, unless it no longer decodes. */
    @Nullable
    V overwrite(K key, V value, boolean mayAdd) {
        Key stored = writable(key);
        byte[] bytes = values.encode(value);
        return access.<@Nullable V>write(index -> {
            Row row = index.get(stored).orElse(null);
            V old = row == null ? null : values.decodeOrNull(row.value());
            if (mayAdd || row != null) {
                index.put(stored, bytes);
            }
            return old;
        });
    }

    /** Deletes any value, and returns it unless it no longer decodes. */
    @Nullable
    V remove(Object key) {
        return this.<@Nullable V>compute(inside -> {
            Row row = inside.row(key);
            if (row == null) {
                return null;
            }
            V old = values.decodeOrNull(row.value());
            inside.delete(row);
            return old;
        });
    }

    /** Writes if {@code condition} accepts the old value, which is null if there is none, and returns that value. */
    @Nullable
    V putIf(K key, V value, Predicate<@Nullable V> condition) {
        Key stored = writable(key);
        byte[] bytes = values.encode(value);
        return access.<@Nullable V>write(index -> {
            V old = get(index, stored);
            if (condition.test(old)) {
                index.put(stored, bytes);
            }
            return old;
        });
    }

    /** Deletes if there is a value and {@code condition} accepts it, and returns the value either way. */
    @Nullable
    V removeIf(Object key, Predicate<V> condition) {
        Key stored = lookUp(key);
        return access.<@Nullable V>write(index -> {
            V old = stored == null ? null : get(index, stored);
            if (stored != null && old != null && condition.test(old)) {
                index.delete(stored);
            }
            return old;
        });
    }

    /** Deletes without reading what was there. */
    boolean delete(Object key) {
        Key stored = lookUp(key);
        return access.write(index -> stored != null && index.delete(stored));
    }

    /** Deletes a row's key, whatever it now holds. */
    void delete(Row row) {
        access.write(index -> index.delete(row.key()));
    }

    /** Sets a key to a value, or removes it for null, and returns the value. */
    @Nullable
    V setOrDelete(K key, @Nullable V value) {
        if (value == null) {
            delete(key);
        } else {
            set(key, value);
        }
        return value;
    }

    /** Decodes first, so that a row which the codec refuses is not lost. */
    <T> @Nullable T pollFirst(Function<Row, T> decoder) {
        return this.<@Nullable T>compute(inside -> {
            Row row = inside.first(span.range());
            if (row == null) {
                return null;
            }
            T result = decoder.apply(row);
            inside.delete(row);
            return result;
        });
    }

    void clear() {
        access.write(index -> index.deleteRange(span.range()));
    }

    /** Runs {@code body} on the same view, as one change. */
    <T extends @Nullable Object> T compute(Function<Entries<K, V>, T> body) {
        return access.write(index -> body.apply(new Entries<>(new Access.InTransaction(index), keys, values, span)));
    }

    void write(Consumer<Entries<K, V>> body) {
        compute(inside -> {
            body.accept(inside);
            return true;
        });
    }
}
