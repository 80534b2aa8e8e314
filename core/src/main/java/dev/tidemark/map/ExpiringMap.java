package dev.tidemark.map;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Index;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import dev.tidemark.map.ExpiringRows.Stored;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A map whose entries each have a time to live. An expired entry is absent to every call, and its space comes back by
 * itself while the store is open. The map caches nothing, needs no closing, and takes no nulls.
 *
 * <pre>{@code
 * ExpiringMap<String, String> sessions = ExpiringMap.open(store, "sessions", KeyCodec.text(), ValueCodec.text());
 * sessions.put(token, "ada", Duration.ofMinutes(30));
 * String user = sessions.get(token);   // null once the time is up
 * }</pre>
 *
 * <p>Any thread may use it, and each call that writes is one atomic commit. A time to live must be positive.
 *
 * <p>{@code put}, {@code compute} and {@code remove(key)} take a value that no longer decodes for absent, and replace or
 * remove it. Other calls that need the value throw what the codec threw.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@SuppressWarnings("exports") // Callers do not need JSpecify.
public final class ExpiringMap<K, V> {
    /** The largest encoded value: what is left of a row's value. */
    public static final int MAX_VALUE_BYTES = ExpiringRows.MAX_VALUE_BYTES;

    /** More than a write adds, so that no rate of writes can outrun the sweeping. */
    private static final int SWEPT_PER_WRITE = 2;

    private final Store store;
    private final @Nullable Transaction transaction;
    private final ExpiringRows rows;
    private final InstantSource clock;
    private final Entries<K, V> entries;
    private final Index due;

    private ExpiringMap(
            Store store,
            @Nullable Transaction transaction,
            ExpiringRows rows,
            InstantSource clock,
            KeyCodec<K> keys,
            ValueCodec<V> values) {
        Function<String, Index> indexes = transaction == null ? store::index : transaction::index;
        this.store = store;
        this.transaction = transaction;
        this.rows = rows;
        this.clock = clock;
        this.entries = Entries.of(new Access.ReadOnly(indexes.apply(rows.entries())), keys, values);
        this.due = indexes.apply(rows.due());
    }

    /**
     * Opens or creates the named map, on the system's clock.
     *
     * @throws IllegalArgumentException if the map has other column types than the key codec, or is missing from a read-only store
     */
    public static <K, V> ExpiringMap<K, V> open(Store store, String name, KeyCodec<K> keys, ValueCodec<V> values) {
        return open(store, name, keys, values, InstantSource.system());
    }

    /** Opens or creates the named map on a given clock, which any thread may read. Sweeping follows the latest given. */
    public static <K, V> ExpiringMap<K, V> open(
            Store store, String name, KeyCodec<K> keys, ValueCodec<V> values, InstantSource clock) {
        requireNonNull(store, "store");
        requireNonNull(name, "name");
        requireNonNull(keys, "keys");
        requireNonNull(values, "values");
        requireNonNull(clock, "clock");
        ExpiringRows rows = ExpiringRows.of(name);
        if (!store.hasIndex(rows.entries())) {
            if (store.isReadOnly()) {
                throw new IllegalArgumentException(
                        "There is no expiring map '" + name + "', and the store is read-only");
            }
            store.write(tx -> rows.createIfMissing(tx, keys.columns()));
        }
        ExpiringMap<K, V> map = new ExpiringMap<>(store, null, rows, clock, keys, values);
        if (!store.isReadOnly()) {
            Sweeper.watch(store, rows, clock);
        }
        return map;
    }

    /** This map inside a transaction of its store. The changes commit with the transaction, and it ends with it. */
    public ExpiringMap<K, V> in(Transaction tx) {
        due.lastId(); // Throws if the map was dropped, where its name might lead to another.
        return new ExpiringMap<>(store, requireNonNull(tx, "tx"), rows, clock, entries.keys(), entries.values());
    }

    /** The key's value, or null if it has none or that has expired. */
    public @Nullable V get(K key) {
        return valueOf(live(key));
    }

    /** Whether the key has a value that has not expired. */
    public boolean containsKey(K key) {
        return live(key) != null;
    }

    /** The first instant at which the key is absent, or null if it is absent now. */
    public @Nullable Instant expiresAt(K key) {
        Stored entry = live(key);
        return entry == null ? null : entry.expiry();
    }

    /** The exact number of entries that have not expired. It does not read them. */
    public long count() {
        return due.count(ExpiringRows.liveAt(clock.instant()));
    }

    /** The entries in key order, read a page at a time. Each is left out if it has expired when its turn comes. */
    public Stream<Map.Entry<K, V>> entries() {
        return entries.rows()
                .map(Stored::of)
                .filter(entry -> entry.isLiveAt(clock.instant()))
                .map(entry -> Map.entry(
                        entries.keys().decode(entry.key()), entries.values().decode(entry.value())));
    }

    /** Sets the key's value and starts its time afresh. Returns the value that it had, or null. */
    public @Nullable V put(K key, V value, Duration timeToLive) {
        return put(key, value, timeToLive, true);
    }

    /** Sets the key's value unless it has one, and returns that one, or null. An entry that is there keeps its time. */
    public @Nullable V putIfAbsent(K key, V value, Duration timeToLive) {
        return put(key, value, timeToLive, false);
    }

    private @Nullable V put(K key, V value, Duration timeToLive, boolean mayReplace) {
        requirePositive(timeToLive);
        byte[] bytes = entries.values().encode(value);
        return this.<@Nullable V>write((inside, tx) -> {
            V old = mayReplace ? outgoing(inside.live(key)) : inside.get(key);
            if (old == null || mayReplace) {
                set(tx, key, bytes, expiryAfter(timeToLive));
            }
            return old;
        });
    }

    /**
     * Sets the key to what the function makes of its value, which is null if it has none, or removes it for null.
     * Returns the result. A new entry gets the time to live, and one that is there keeps its time, as a counter of
     * requests in a window needs. The function runs inside the commit, on a full disk perhaps twice.
     */
    public @Nullable V compute(
            K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function, Duration timeToLive) {
        requireNonNull(function, "function");
        requirePositive(timeToLive);
        return this.<@Nullable V>write((inside, tx) -> {
            Stored old = inside.live(key);
            V before = outgoing(old);
            V value = function.apply(key, before);
            if (value != null) {
                Instant expiry = old == null || before == null ? expiryAfter(timeToLive) : old.expiry();
                set(tx, key, entries.values().encode(value), expiry);
            } else if (old != null) {
                inside.remove(key);
            }
            return value;
        });
    }

    /** Starts an entry's time afresh. Returns false if the key is absent. */
    public boolean renew(K key, Duration timeToLive) {
        requirePositive(timeToLive);
        return write((inside, tx) -> {
            Stored old = inside.live(key);
            if (old != null) {
                set(tx, key, old.value(), expiryAfter(timeToLive));
            }
            return old != null;
        });
    }

    /** Removes the key, and returns the value that it had, or null. */
    public @Nullable V remove(K key) {
        return this.<@Nullable V>write((inside, tx) -> {
            Stored old = inside.live(key);
            V value = outgoing(old);
            if (old != null) {
                rows.remove(tx, old);
            }
            return value;
        });
    }

    /** Removes the key if it has this value, and returns whether it did. Arrays match by their contents. */
    public boolean remove(K key, V expected) {
        requireNonNull(expected, "expected");
        return write((inside, tx) -> {
            Stored old = inside.live(key);
            if (old == null || !Objects.deepEquals(expected, valueOf(old))) {
                return false;
            }
            rows.remove(tx, old);
            return true;
        });
    }

    /** Removes every entry. */
    public void clear() {
        write((inside, tx) -> {
            rows.clear(tx);
            return true;
        });
    }

    /** Deletes the map and its entries. Its handles then throw {@code IllegalStateException}. */
    public void drop() {
        write((inside, tx) -> {
            rows.drop(tx);
            return true;
        });
    }

    private @Nullable Stored live(K key) {
        Row row = entries.row(key);
        Stored entry = row == null ? null : Stored.of(row);
        return entry != null && entry.isLiveAt(clock.instant()) ? entry : null;
    }

    private @Nullable V valueOf(@Nullable Stored entry) {
        return entry == null ? null : entries.values().decode(entry.value());
    }

    private @Nullable V outgoing(@Nullable Stored entry) {
        return entry == null ? null : entries.values().decodeOrNull(entry.value());
    }

    private void set(Transaction tx, K key, byte[] value, Instant expiry) {
        rows.put(tx, entries.keys().encode(key), value, expiry);
        rows.removeExpired(tx, clock.instant(), SWEPT_PER_WRITE);
    }

    private static void requirePositive(Duration timeToLive) {
        if (requireNonNull(timeToLive, "timeToLive").isNegative() || timeToLive.isZero()) {
            throw new IllegalArgumentException("A time to live must be positive, not " + timeToLive);
        }
    }

    private Instant expiryAfter(Duration timeToLive) {
        Instant now = clock.instant();
        try {
            return now.plus(timeToLive);
        } catch (DateTimeException | ArithmeticException forever) {
            return Instant.MAX;
        }
    }

    /** The disk is not full until the expired entries have gone. */
    private <T extends @Nullable Object> T write(BiFunction<ExpiringMap<K, V>, Transaction, T> change) {
        if (transaction != null) {
            return change.apply(this, transaction);
        }
        Function<Transaction, T> body = tx -> change.apply(in(tx), tx);
        try {
            return store.compute(body);
        } catch (StoreFullException full) {
            long left = due.count(ExpiringRows.expiredAt(clock.instant()));
            while (left > 0) {
                int removed = Sweeper.sweepBatch(store, rows, clock);
                left = removed == 0 ? 0 : left - removed;
            }
            return store.compute(body);
        }
    }
}
