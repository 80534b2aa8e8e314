package dev.tidemark.map;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tidemark.Store;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An entry that the codec no longer reads can still be overwritten and removed. */
class OldValuesTest {
    private final Store store = Store.inMemory();
    private volatile Instant now = Instant.EPOCH;

    @AfterEach
    void close() {
        store.close();
    }

    private <V> ExpiringMap<Long, V> expiring(ValueCodec<V> values) {
        return ExpiringMap.open(store, "m", KeyCodec.int64(), values, () -> now);
    }

    private ExpiringMap<Long, Long> expiringWithOldValues(long count) {
        for (long key = 0; key < count; key++) {
            expiring(ValueCodec.text()).put(key, "old", ofSeconds(5));
        }
        return expiring(ValueCodec.int64());
    }

    private IndexMap<Long, Long> mapWithOldValues(long count) {
        for (long key = 0; key < count; key++) {
            IndexMap.open(store, "m", KeyCodec.int64(), ValueCodec.text()).put(key, "old");
        }
        return IndexMap.open(store, "m", KeyCodec.int64(), ValueCodec.int64());
    }

    @Test
    void anExpiringEntryCanBeOverwrittenAndRemoved() {
        ExpiringMap<Long, Long> map = expiringWithOldValues(4);

        assertThat(map.put(0L, 7L, ofSeconds(9))).isNull();
        assertThat(map.remove(1L)).isNull();
        assertThat(map.compute(2L, (key, old) -> old == null ? 8L : -1L, ofSeconds(9)))
                .isEqualTo(8);
        assertThat(map.compute(3L, (key, old) -> null, ofSeconds(9))).isNull();

        assertThat(map.entries()).containsExactly(Map.entry(0L, 7L), Map.entry(2L, 8L));
        assertThat(map.expiresAt(2L)).isEqualTo(now.plusSeconds(9));
        assertThat(store.stats().rows()).isEqualTo(4);
    }

    @Test
    void anExpiringEntryIsNotTakenForAbsentUntilItExpires() {
        ExpiringMap<Long, Long> map = expiringWithOldValues(2);
        assertThatIllegalArgumentException().isThrownBy(() -> map.get(0L));
        assertThatIllegalArgumentException().isThrownBy(() -> map.putIfAbsent(0L, 7L, ofSeconds(9)));
        assertThat(map.count()).isEqualTo(2);

        now = now.plusSeconds(5);
        assertThat(map.putIfAbsent(0L, 7L, ofSeconds(9))).isNull();
        assertThat(map.entries()).containsExactly(Map.entry(0L, 7L));
        assertThat(store.stats().rows()).isEqualTo(2);
    }

    @Test
    void aMapAndItsViewsOverwriteAndRemove() {
        IndexMap<Long, Long> map = mapWithOldValues(12);

        assertThat(map.put(0L, 7L)).isNull();
        assertThat(map.descendingMap().replace(1L, 7L)).isNull();
        map.putAll(Map.of(2L, 7L));
        assertThat(map.tailMap(3L).remove(3L)).isNull();
        assertThat(map.keySet().remove(4L)).isTrue();
        assertThat(map.keySet().removeIf(key -> key == 5)).isTrue();
        assertThat(map.tailMap(6L).keySet().pollFirst()).isEqualTo(6);
        for (Iterator<?> failing : List.of(
                map.tailMap(7L).values().iterator(), map.tailMap(8L).entrySet().iterator())) {
            assertThatIllegalArgumentException().isThrownBy(failing::next);
            failing.remove();
        }
        Iterator<Long> keys = map.tailMap(9L).keySet().iterator();
        keys.next();
        keys.remove();
        map.tailMap(10L).values().clear();

        assertThat(map).containsExactly(Map.entry(0L, 7L), Map.entry(1L, 7L), Map.entry(2L, 7L));
    }

    @Test
    void aMapRefusesTheWritesThatDependOnTheValue() {
        IndexMap<Long, Long> map = mapWithOldValues(1);
        List<Runnable> calls = List.of(
                () -> map.putIfAbsent(0L, 7L),
                () -> map.replace(0L, 7L, 8L),
                () -> map.remove(0L, 7L),
                () -> map.merge(0L, 7L, Long::sum),
                map::pollFirstEntry);
        calls.forEach(call -> assertThatIllegalArgumentException().isThrownBy(call::run));
        assertThat(IndexMap.open(store, "m", KeyCodec.int64(), ValueCodec.text()))
                .containsExactly(Map.entry(0L, "old"));
    }
}
