package dev.tidemark.linear;

import static dev.tidemark.linear.Client.Refusal.STALE;

import dev.tidemark.Store;
import dev.tidemark.map.IndexMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Makes each call on an {@code IndexMap} and, in the model, on a {@code TreeMap}. */
final class MapCalls implements Subject {
    private static final String NAME = "map";
    private static final String DROPS = "drops";
    private static final int KEYS = 3;

    private final Store store;
    private final Client client;
    private final String dropsAtOpening;
    private IndexMap<Long, Long> map;

    MapCalls(Store store, Client client) {
        this.store = store;
        this.client = client;
        dropsAtOpening = "drops seen by " + client.number;
        reopen();
    }

    @Override
    public void call() {
        long key = client.random.nextInt(KEYS);
        long other = client.random.nextInt(KEYS);
        long value = client.freshValue();
        String entry = key + "=" + value;
        switch (client.random.nextInt(24)) {
            case 0, 1 -> both("put " + entry, it -> it.put(key, value));
            case 2 -> both("putIfAbsent " + entry, it -> it.putIfAbsent(key, value));
            case 3 -> both("replace " + entry, it -> it.replace(key, value));
            case 4 -> both("remove " + key, it -> it.remove(key));
            case 5 -> both("merge " + entry, it -> it.merge(key, value, Long::sum));
            case 6 -> both("computeIfAbsent " + entry, it -> it.computeIfAbsent(key, missing -> value + it.size()));
            case 7, 8 ->
                both(
                        "compute " + key + " from get " + other,
                        it -> it.compute(key, (same, old) -> it.getOrDefault(other, 0L) + 1));
            case 9 -> both("pollFirstEntry", NavigableMap::pollFirstEntry);
            case 10 ->
                both("pollLastEntry to " + key, it -> it.headMap(key, true).pollLastEntry());
            case 11 -> both("remove even values", it -> it.values().removeIf(old -> old % 2 == 0));
            case 12 ->
                both("putAll " + value, it -> {
                    it.putAll(Map.of(0L, value, 1L, value, 2L, value));
                    return "done";
                });
            case 13 ->
                both("clear from " + key, it -> {
                    it.tailMap(key).clear();
                    return "done";
                });
            case 14, 15 -> both("get " + key, it -> it.get(key));
            case 16 -> both("floorEntry " + key, it -> it.floorEntry(key));
            case 17 -> both("size", Map::size);
            case 18 -> both("lastEntry", NavigableMap::lastEntry);
            case 19 -> recreate();
            default -> reopen();
        }
    }

    @Override
    public void finish() {
        reopen();
        both("copy", TreeMap::new);
    }

    private void both(String name, Function<NavigableMap<Long, Long>, ?> call) {
        client.expect(
                name,
                () -> call.apply(map),
                state -> state.get(dropsAtOpening) == state.get(DROPS) ? call.apply(state.table(NAME)) : STALE);
    }

    private void recreate() {
        client.expect(
                "drop and recreate",
                () -> store.compute(tx -> tx.dropIndex(NAME)
                        && IndexMap.open(tx, NAME, KeyCodec.int64(), ValueCodec.int64())
                                .isEmpty()),
                state -> {
                    state.table(NAME).clear();
                    return state.raise(DROPS, state.get(DROPS) + 1);
                });
    }

    private void reopen() {
        client.expect(
                "open",
                () -> {
                    map = IndexMap.open(store, NAME, KeyCodec.int64(), ValueCodec.int64());
                    return "opened";
                },
                state -> {
                    state.set(dropsAtOpening, state.get(DROPS));
                    return "opened";
                });
    }
}
