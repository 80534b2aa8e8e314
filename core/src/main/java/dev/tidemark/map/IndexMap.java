package dev.tidemark.map;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An index as a sorted map. It caches nothing, needs no closing, and takes no nulls.
 *
 * <pre>{@code
 * IndexMap<String, Long> visits = IndexMap.open(store, "visits", KeyCodec.text(), ValueCodec.int64());
 * visits.merge("ada", 1L, Long::sum);
 * visits.subMap("a", "n").clear();
 * }</pre>
 *
 * <p>On a store, any thread may use it, and each call that writes is one atomic commit, bulk calls included. A function
 * passed to such a call runs inside the commit, once, and must not write to the store. Iterators read a page at a time
 * and never throw {@code ConcurrentModificationException}. Values are copies: to change one, put it back.
 *
 * <p>{@code put}, {@code replace(key, value)} and {@code remove(key)} work on a value that no longer decodes, and return
 * null for it. A call that depends on the value throws what the codec threw.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@SuppressWarnings("exports") // Callers do not need JSpecify.
public final class IndexMap<K, V> extends AbstractMap<K, V> implements ConcurrentNavigableMap<K, V> {
    private final Entries<K, V> entries;

    IndexMap(Entries<K, V> entries) {
        this.entries = entries;
    }

    /**
     * The map of an index, which is created if it is missing.
     *
     * @throws IllegalArgumentException if the index has other column types than the key codec
     */
    public static <K, V> IndexMap<K, V> open(Store store, String name, KeyCodec<K> keys, ValueCodec<V> values) {
        requireNonNull(store, "store");
        requireNonNull(keys, "keys");
        requireNonNull(values, "values");
        Index index = store.hasIndex(name) ? store.index(name) : store.index(name, columnsOf(keys));
        return new IndexMap<>(Entries.of(new Access.Committing(store, index), keys, values));
    }

    /** As on a store, but its changes commit with the transaction, and it ends with it. */
    public static <K, V> IndexMap<K, V> open(Transaction tx, String name, KeyCodec<K> keys, ValueCodec<V> values) {
        requireNonNull(tx, "tx");
        requireNonNull(keys, "keys");
        requireNonNull(values, "values");
        Index index = tx.hasIndex(name) ? tx.index(name) : tx.index(name, columnsOf(keys));
        return new IndexMap<>(Entries.of(new Access.InTransaction(index), keys, values));
    }

    /** The map of an existing index as a snapshot has it. Writing throws {@code UnsupportedOperationException}. */
    public static <K, V> IndexMap<K, V> open(Snapshot snapshot, String name, KeyCodec<K> keys, ValueCodec<V> values) {
        requireNonNull(snapshot, "snapshot");
        requireNonNull(keys, "keys");
        requireNonNull(values, "values");
        return new IndexMap<>(Entries.of(new Access.ReadOnly(snapshot.index(name)), keys, values));
    }

    private static Column[] columnsOf(KeyCodec<?> keys) {
        return keys.columns().toArray(Column[]::new);
    }

    /** The exact number of entries, even past {@code Integer.MAX_VALUE}. It reads only the edges of the view. */
    public long count() {
        return entries.count();
    }

    @Override
    public int size() {
        return (int) Math.min(count(), Integer.MAX_VALUE);
    }

    @Override
    public boolean containsKey(Object key) {
        return entries.containsKey(key);
    }

    @Override
    public boolean containsValue(Object value) {
        requireNonNull(value, "value");
        return values().contains(value);
    }

    @Override
    public @Nullable V get(Object key) {
        return entries.get(key);
    }

    @Override
    public @Nullable V put(K key, V value) {
        return entries.overwrite(key, value, true);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return entries.putIf(key, value, Objects::isNull);
    }

    @Override
    public @Nullable V replace(K key, V value) {
        return entries.overwrite(key, value, false);
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        requireNonNull(expected, "expected");
        return Objects.deepEquals(expected, entries.putIf(key, value, old -> Objects.deepEquals(expected, old)));
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> source) {
        requireNonNull(source, "source");
        entries.write(inside -> source.forEach(inside::set));
    }

    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        requireNonNull(function, "function");
        entries.write(inside -> inside.rows()
                .map(inside::entryOf)
                .forEach(entry -> inside.set(entry.getKey(), function.apply(entry.getKey(), entry.getValue()))));
    }

    @Override
    public @Nullable V remove(Object key) {
        return entries.remove(key);
    }

    @Override
    public boolean remove(Object key, @Nullable Object expected) {
        V found = entries.removeIf(key, old -> Objects.deepEquals(expected, old));
        return found != null && Objects.deepEquals(expected, found);
    }

    /** One range delete, which unlinks whole subtrees unread. */
    @Override
    public void clear() {
        entries.clear();
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return entries.<@Nullable V>compute(inside -> inside.setOrDelete(key, function.apply(key, inside.get(key))));
    }

    @Override
    public @Nullable V computeIfAbsent(K key, Function<? super K, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        V present = get(key);
        if (present != null) {
            return present;
        }
        return entries.<@Nullable V>compute(inside -> {
            V old = inside.get(key);
            return old != null ? old : inside.setOrDelete(key, function.apply(key));
        });
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return compute(key, (unused, old) -> old == null ? null : function.apply(key, old));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        requireNonNull(value, "value");
        requireNonNull(function, "function");
        return compute(key, (unused, old) -> old == null ? value : function.apply(old, value));
    }

    /** The order of the encoded keys. Never null. */
    @Override
    public Comparator<? super K> comparator() {
        Comparator<K> order = entries.keys().order();
        return span().isDescending() ? order.reversed() : order;
    }

    @Override
    public K firstKey() {
        return required(keyAt(span().range()));
    }

    @Override
    public K lastKey() {
        return required(keyAt(span().reversed().range()));
    }

    private K required(@Nullable K key) {
        if (key == null) {
            throw new NoSuchElementException("The map is empty");
        }
        return key;
    }

    @Override
    public @Nullable Entry<K, V> firstEntry() {
        return entryAt(span().range());
    }

    @Override
    public @Nullable Entry<K, V> lastEntry() {
        return entryAt(span().reversed().range());
    }

    @Override
    public @Nullable Entry<K, V> pollFirstEntry() {
        return entries.pollFirst(entries::entryOf);
    }

    @Override
    public @Nullable Entry<K, V> pollLastEntry() {
        return descendingMap().pollFirstEntry();
    }

    @Override
    public @Nullable Entry<K, V> lowerEntry(K key) {
        return entryAt(backFrom(key, false));
    }

    @Override
    public @Nullable K lowerKey(K key) {
        return keyAt(backFrom(key, false));
    }

    @Override
    public @Nullable Entry<K, V> floorEntry(K key) {
        return entryAt(backFrom(key, true));
    }

    @Override
    public @Nullable K floorKey(K key) {
        return keyAt(backFrom(key, true));
    }

    @Override
    public @Nullable Entry<K, V> ceilingEntry(K key) {
        return entryAt(onFrom(key, true));
    }

    @Override
    public @Nullable K ceilingKey(K key) {
        return keyAt(onFrom(key, true));
    }

    @Override
    public @Nullable Entry<K, V> higherEntry(K key) {
        return entryAt(onFrom(key, false));
    }

    @Override
    public @Nullable K higherKey(K key) {
        return keyAt(onFrom(key, false));
    }

    private Range onFrom(K key, boolean inclusive) {
        return span().rangeFrom(entries.bound(key, inclusive));
    }

    private Range backFrom(K key, boolean inclusive) {
        return span().reversed().rangeFrom(entries.bound(key, inclusive));
    }

    private @Nullable K keyAt(Range range) {
        Row row = entries.first(range);
        return row == null ? null : entries.keyOf(row);
    }

    private @Nullable Entry<K, V> entryAt(Range range) {
        Row row = entries.first(range);
        return row == null ? null : entries.entryOf(row);
    }

    @Override
    public IndexMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
        requireNonNull(from, "from");
        requireNonNull(to, "to");
        return view(span().between(entries.bound(from, fromInclusive), entries.bound(to, toInclusive)));
    }

    @Override
    public IndexMap<K, V> subMap(K from, K to) {
        return subMap(from, true, to, false);
    }

    @Override
    public IndexMap<K, V> headMap(K to, boolean inclusive) {
        requireNonNull(to, "to");
        return view(span().head(entries.bound(to, inclusive)));
    }

    @Override
    public IndexMap<K, V> headMap(K to) {
        return headMap(to, false);
    }

    @Override
    public IndexMap<K, V> tailMap(K from, boolean inclusive) {
        requireNonNull(from, "from");
        return view(span().tail(entries.bound(from, inclusive)));
    }

    @Override
    public IndexMap<K, V> tailMap(K from) {
        return tailMap(from, true);
    }

    @Override
    public IndexMap<K, V> descendingMap() {
        return view(span().reversed());
    }

    private Span span() {
        return entries.span();
    }

    private IndexMap<K, V> view(Span span) {
        return new IndexMap<>(entries.within(span));
    }

    @Override
    public NavigableSet<K> keySet() {
        return new KeySet<>(entries);
    }

    @Override
    public NavigableSet<K> navigableKeySet() {
        return keySet();
    }

    @Override
    public NavigableSet<K> descendingKeySet() {
        return descendingMap().keySet();
    }

    @Override
    public Collection<V> values() {
        return new Values<>(entries);
    }

    /** An iterator's entries write through with {@code setValue}. Those of {@link #firstEntry} and the like do not. */
    @Override
    public Set<Entry<K, V>> entrySet() {
        return new EntrySet<>(entries);
    }
}
