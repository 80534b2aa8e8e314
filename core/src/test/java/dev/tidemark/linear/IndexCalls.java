package dev.tidemark.linear;

import static dev.tidemark.linear.Client.Refusal.STALE;
import static dev.tidemark.linear.Client.bytes;
import static dev.tidemark.linear.Client.numberIn;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** An index with its ids, read and written through handles that a drop leaves stale, and through snapshots. */
final class IndexCalls implements Subject {
    private static final String ROWS = "rows";
    private static final String IDS = "ids";
    private static final String LAST_ID = "last id";
    private static final String DROPS = "drops";
    private static final int KEYS = 3;

    private final Store store;
    private final Client client;
    private final String dropsAtOpening;
    private Index index;
    private long seenId;

    IndexCalls(Store store, Client client) {
        this.store = store;
        this.client = client;
        dropsAtOpening = "drops seen by " + client.number;
        index = store.index(ROWS, Column.int64("key"));
    }

    @Override
    public void call() {
        long key = client.random.nextInt(KEYS);
        long value = client.freshValue();
        long id = seenId;
        switch (client.random.nextInt(20)) {
            case 0, 1, 2 -> write("put", key, value, () -> OptionalLong.of(put(index, key, value)), state -> true);
            case 3 ->
                write(
                        "putIfAbsent",
                        key,
                        value,
                        () -> index.putIfAbsent(Key.of(key), bytes(value)),
                        state -> !state.table(ROWS).containsKey(key));
            case 4 ->
                write(
                        "replace id " + id + " of",
                        key,
                        value,
                        () -> index.replace(Key.of(key), id, bytes(value)),
                        state -> Objects.equals(state.table(IDS).get(key), id));
            case 5 -> expect("delete " + key, () -> index.delete(Key.of(key)), state -> remove(state, key));
            case 6 -> deleteThroughId(id);
            case 7, 8 ->
                expect(
                        "get " + key,
                        () -> get(index, key),
                        state -> state.table(ROWS).get(key));
            case 9 ->
                expect("count", () -> index.count(Range.all()), state ->
                        (long) state.table(ROWS).size());
            case 10 -> finish();
            case 11 -> lastId();
            case 12 -> readSnapshotLater();
            case 13, 14 -> copyInside(key, (key + 1) % KEYS);
            case 15 ->
                expect("page inside a transaction", () -> store.compute(tx -> rows(index)), state -> state.table(ROWS));
            case 16 -> recreate();
            default -> reopen();
        }
    }

    @Override
    public void finish() {
        reopen();
        expect("page", () -> rows(index), state -> state.table(ROWS));
    }

    private void write(String name, long key, long value, Supplier<OptionalLong> call, Predicate<State> applies) {
        allow(name + " " + key + "=" + value, call, (state, result) -> {
            OptionalLong id = (OptionalLong) result;
            return id.isPresent() == applies.test(state)
                    && (id.isEmpty() || written(state, key, value, id.getAsLong()));
        });
    }

    private static boolean written(State state, long key, long value, long id) {
        state.table(ROWS).put(key, value);
        state.table(IDS).put(key, id);
        return state.raise(LAST_ID, id);
    }

    private static boolean remove(State state, long key) {
        state.table(IDS).remove(key);
        return state.table(ROWS).remove(key) != null;
    }

    private void deleteThroughId(long id) {
        expect(
                "delete ids to " + id,
                () -> index.deleteRange(Range.all().idAtMost(id)).deleted(),
                state -> {
                    List<Long> doomed = state.table(IDS).keySet().stream()
                            .filter(key -> state.table(IDS).get(key) <= id)
                            .toList();
                    doomed.forEach(key -> remove(state, key));
                    return (long) doomed.size();
                });
    }

    /** It is at least every id that can be seen, and below every later one. */
    private void lastId() {
        allow("lastId", () -> seenId = index.lastId(), (state, result) -> {
            long id = (Long) result;
            state.set(LAST_ID, Math.max(id, state.get(LAST_ID)));
            return state.table(IDS).values().stream().allMatch(visible -> visible <= id);
        });
    }

    /** What it shows must have been there when it was taken, whenever it is read. */
    private void readSnapshotLater() {
        long start = client.now();
        try (Snapshot snapshot = store.snapshot()) {
            long end = client.now();
            Client.pause();
            Map<Long, Long> rows = rows(snapshot.index(ROWS));
            client.record("snapshot -> " + rows, start, end, state -> rows.equals(state.table(ROWS)));
        }
    }

    /** Reads through the store's handle, or a new snapshot, and writes what follows from that in the transaction. */
    private void copyInside(long from, long to) {
        boolean usesSnapshot = client.random.nextBoolean();
        allow(
                "inside a transaction, set " + to + " to one more than " + from,
                () -> store.compute(tx -> {
                    Long read = get(index, from);
                    if (usesSnapshot) {
                        try (Snapshot snapshot = store.snapshot()) {
                            read = get(snapshot.index(ROWS), from);
                        }
                    }
                    long value = Objects.requireNonNullElse(read, 0L) + 1;
                    return List.of(value, put(tx.index(ROWS), to, value));
                }),
                (state, result) -> {
                    List<?> valueAndId = (List<?>) result;
                    long value = state.table(ROWS).getOrDefault(from, 0L) + 1;
                    return valueAndId.get(0).equals(value) && written(state, to, value, (Long) valueAndId.get(1));
                });
    }

    private void recreate() {
        Supplier<Boolean> call = () -> store.compute(tx -> {
            boolean dropped = tx.dropIndex(ROWS);
            tx.index(ROWS, Column.int64("key"));
            return dropped;
        });
        client.expect("drop and recreate", call, state -> {
            state.table(ROWS).clear();
            state.table(IDS).clear();
            return state.raise(DROPS, state.get(DROPS) + 1);
        });
    }

    private void reopen() {
        Supplier<String> call = () -> {
            index = store.index(ROWS);
            return index.name();
        };
        client.expect("index", call, state -> {
            state.set(dropsAtOpening, state.get(DROPS));
            return ROWS;
        });
    }

    private void expect(String name, Supplier<?> call, Function<State, ?> meaning) {
        allow(name, call, (state, result) -> Objects.equals(meaning.apply(state), result));
    }

    /** A call through the handle is refused exactly if its index has been dropped. */
    private void allow(String name, Supplier<?> call, BiPredicate<State, Object> meaning) {
        client.allow(
                name,
                call,
                (state, result) -> state.get(dropsAtOpening) != state.get(DROPS)
                        ? result == STALE
                        : !(result instanceof Client.Refusal) && meaning.test(state, result));
    }

    private long put(Index target, long key, long value) {
        seenId = target.put(Key.of(key), bytes(value));
        return seenId;
    }

    private Long get(IndexReader reader, long key) {
        Optional<Row> row = reader.get(Key.of(key));
        row.ifPresent(found -> seenId = found.id());
        return row.map(found -> numberIn(found.value())).orElse(null);
    }

    /** Reads them all from one commit. */
    static Map<Long, Long> rows(IndexReader reader) {
        Map<Long, Long> rows = new TreeMap<>();
        reader.page(Range.all(), 100).rows().forEach(row -> rows.put(row.key().getLong(0), numberIn(row.value())));
        return rows;
    }
}
