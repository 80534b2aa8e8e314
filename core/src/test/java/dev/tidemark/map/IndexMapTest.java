package dev.tidemark.map;

import static dev.tidemark.TestStores.pagesReadBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.Transaction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@link GuavaSuiteTest} cannot know: costs, commits, and how the map meets the rest of the store. */
class IndexMapTest {
    private Store store;
    private IndexMap<Long, Long> map;

    @BeforeEach
    void open(@TempDir Path directory) {
        store = Store.open(directory, TestStores.BUFFERED);
        map = IndexMap.open(store, "map", KeyCodec.int64(), ValueCodec.int64());
    }

    @AfterEach
    void close() {
        store.close();
    }

    private static IndexMap<Long, Long> mapIn(Transaction tx) {
        return IndexMap.open(tx, "map", KeyCodec.int64(), ValueCodec.int64());
    }

    private void load(long count) {
        store.write(tx -> {
            IndexMap<Long, Long> inside = mapIn(tx);
            LongStream.range(0, count).forEach(key -> inside.put(key, key));
        });
    }

    @Test
    void sizeAndClearReadOnlyTheEdgesOfAView() {
        load(200_000);
        IndexMap<Long, Long> middle = map.subMap(1000L, 199_000L);
        assertThat(store.stats().usedBytes() / 4096).isGreaterThan(900);

        assertThat(pagesReadBy(store, () -> assertThat(map.size()).isEqualTo(200_000)))
                .isOne();
        assertThat(pagesReadBy(store, () -> assertThat(middle.size()).isEqualTo(198_000)))
                .isBetween(1L, 6L);
        assertThat(pagesReadBy(
                        store,
                        () -> assertThat(middle.keySet().iterator().next()).isEqualTo(1000)))
                .isBetween(1L, 6L);
        assertThat(pagesReadBy(store, () -> map.keySet().removeAll(List.of(7L))))
                .isBetween(1L, 10L);
        assertThat(pagesReadBy(store, middle::clear)).isBetween(1L, 40L);
        assertThat(map.count()).isEqualTo(1999);
        assertThat(map.higherKey(999L)).isEqualTo(199_000);
    }

    @Test
    void aBulkCallIsOneCommitOverManyPages() {
        load(5000);
        long before = store.stats().commits();
        map.replaceAll((key, value) -> value + 1);
        map.values().removeIf(value -> value % 2 == 0);
        map.putAll(Map.of(-1L, 0L, -2L, 0L));
        map.keySet().removeAll(List.of(-1L, -2L));
        assertThat(store.stats().commits() - before).isEqualTo(4);
        assertThat(new ArrayList<>(map.values()))
                .isEqualTo(LongStream.range(0, 2500).map(i -> 2 * i + 1).boxed().toList());
    }

    @Test
    void aBulkCallThatThrowsChangesNothing() {
        load(10);
        Map<Long, Long> before = new TreeMap<>(map);
        assertThatThrownBy(() -> map.replaceAll((key, value) -> 10 / (5 - key)))
                .isInstanceOf(ArithmeticException.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> map.headMap(5L).putAll(new TreeMap<>(Map.of(1L, -1L, 9L, -1L))));
        assertThatIllegalStateException().isThrownBy(() -> map.compute(1L, (key, value) -> map.put(2L, -1L)));
        assertThat(map).isEqualTo(before);
    }

    @Test
    void aMapInATransactionCommitsAndEndsWithIt() {
        Map<Long, Long> ended = store.compute(tx -> {
            mapIn(tx).put(1L, 1L);
            assertThat(map).isEmpty();
            return mapIn(tx);
        });
        assertThatIllegalStateException().isThrownBy(ended::size);
        assertThatThrownBy(() -> store.write(tx -> {
                    mapIn(tx).clear();
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(map).isEqualTo(Map.of(1L, 1L));
    }

    @Test
    void aMapOfASnapshotHoldsStill() {
        load(3);
        try (Snapshot snapshot = store.snapshot()) {
            Map<Long, Long> frozen = IndexMap.open(snapshot, "map", KeyCodec.int64(), ValueCodec.int64());
            map.clear();
            assertThat(frozen).containsOnlyKeys(0L, 1L, 2L);
        }
    }

    @Test
    void aGuardedMapTakesOnlyItsOwnersWrites() {
        store.acquire("shard", "map").write(tx -> mapIn(tx).put(1L, 1L));
        assertThatThrownBy(map::pollFirstEntry).isInstanceOf(FencedException.class);
        assertThat(map).hasSize(1);
    }

    @Test
    void aMapOfADroppedIndexDoesNotWriteToItsSuccessor() {
        store.dropIndex("map");
        load(1);
        assertThatIllegalStateException().isThrownBy(map::clear).withMessageContaining("dropped");
        assertThat(store.stats().rows()).isOne();
    }

    @Test
    void anExistingIndexNeedsTheCodecsTypesButNotItsNames() {
        store.index("names", Column.text("user")).put(Key.of("ada"), new byte[] {1});
        assertThat(IndexMap.open(store, "names", KeyCodec.text(), ValueCodec.bool()))
                .isEqualTo(Map.of("ada", true));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> IndexMap.open(store, "names", KeyCodec.int64(), ValueCodec.bool()))
                .withMessageContainingAll("user:text", "key:int64");
    }

    @Test
    void aValueThatTheCodecRefusesIsNotLostByAPoll() {
        store.index("map").put(Key.of(1), new byte[3]);
        store.write(tx -> assertThatIllegalArgumentException()
                .isThrownBy(mapIn(tx)::pollFirstEntry)
                .withMessageContaining("3 bytes"));
        assertThat(map.keySet().pollFirst()).isOne();
    }

    @Test
    void aKeyThatCannotBeStoredIsAbsent() {
        Map<String, String> names = IndexMap.open(store, "names", KeyCodec.text(), ValueCodec.text());
        for (String key : List.of("k".repeat(2000), "\uD800")) {
            assertThat(names.get(key)).isNull();
            assertThat(names.containsKey(key)).isFalse();
            assertThat(names.remove(key)).isNull();
            assertThatIllegalArgumentException().isThrownBy(() -> names.put(key, ""));
        }
    }

    @Test
    void arraysMatchByTheirContents() {
        Map<byte[], byte[]> raw = IndexMap.open(store, "raw", KeyCodec.bytes(), ValueCodec.bytes());
        raw.put(new byte[] {1}, new byte[] {2});
        assertThat(raw.containsValue(new byte[] {2})).isTrue();
        assertThat(raw.replace(new byte[] {1}, new byte[] {2}, new byte[] {3})).isTrue();
        raw.compute(new byte[] {1}, (key, value) -> {
            value[0]++;
            return value;
        });
        assertThat(raw.remove(new byte[] {1}, new byte[] {3})).isFalse();
        assertThat(raw.remove(new byte[] {1}, new byte[] {4})).isTrue();
    }

    @Test
    void viewsOfViewsHaveTheBoundsOfATreeMapEvenForPartialKeys() {
        NavigableMap<Key, Long> pairs =
                IndexMap.open(store, "pairs", KeyCodec.keys(Column.int64("a"), Column.int64("b")), ValueCodec.int64());
        NavigableMap<Key, Long> model = new TreeMap<>(Map.of(Key.of(1, 1), 0L, Key.of(2, 1), 0L, Key.of(2, 2), 0L));
        pairs.putAll(model);
        List<Function<NavigableMap<Key, Long>, NavigableMap<Key, Long>>> views = new ArrayList<>();
        for (Key key : List.of(Key.of(1, 1), Key.of(2), Key.of(2, 1), Key.of(3))) {
            for (boolean inclusive : List.of(false, true)) {
                views.add(view -> view.headMap(key, inclusive));
                views.add(view -> view.tailMap(key, inclusive).descendingMap());
                views.add(view -> view.subMap(key, inclusive, Key.of(2, 1), !inclusive));
            }
            assertThat(pairs.containsKey(key)).isEqualTo(model.containsKey(key));
            assertThat(pairs.floorKey(key)).isEqualTo(model.floorKey(key));
            assertThat(pairs.higherKey(key)).isEqualTo(model.higherKey(key));
        }
        views.forEach(outer -> views.forEach(inner ->
                assertThat(outcomeOf(outer.andThen(inner), pairs)).isEqualTo(outcomeOf(outer.andThen(inner), model))));
    }

    private static String outcomeOf(Function<NavigableMap<Key, Long>, ?> view, NavigableMap<Key, Long> source) {
        try {
            return view.apply(source).toString();
        } catch (IllegalArgumentException outside) {
            return "refused";
        }
    }
}
