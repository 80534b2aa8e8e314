package dev.tidemark.map;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.concurrency.Race;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiringMapTest {
    private static final Instant START = Instant.ofEpochSecond(1000);

    @TempDir
    Path dir;

    private volatile Instant now = START;
    private Store store;
    private ExpiringMap<String, Integer> map;

    @BeforeEach
    void open() {
        store = Store.open(dir, TestStores.BUFFERED);
        openMap();
    }

    private void openMap() {
        map = ExpiringMap.open(store, "m", KeyCodec.text(), ValueCodec.int32(), () -> now);
    }

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @Test
    void anEntryIsAbsentToEveryCallFromTheInstantThatItExpires() {
        map.put("a", 1, ofSeconds(5));
        now = START.plusSeconds(5).minusNanos(1);
        assertThat(map.get("a")).isOne();
        assertThat(map.count()).isOne();

        store.write(
                tx -> { // The writer lock keeps the sweeper out.
                    now = START.plusSeconds(5);
                    for (ExpiringMap<String, Integer> handle : List.of(map, map.in(tx))) {
                        assertThat(handle.get("a")).isNull();
                        assertThat(handle.containsKey("a")).isFalse();
                        assertThat(handle.expiresAt("a")).isNull();
                        assertThat(handle.count()).isZero();
                        assertThat(handle.entries()).isEmpty();
                    }
                    assertThat(map.in(tx).renew("a", ofSeconds(9))).isFalse();
                    assertThat(map.in(tx).remove("a", 1)).isFalse();
                    assertThat(map.in(tx).remove("a")).isNull();
                    assertThat(tx.index("tidemark.expiring.entries/m").count(Range.all()))
                            .isOne();
                    assertThat(map.in(tx).putIfAbsent("a", 2, ofSeconds(1))).isNull();
                });
        assertThat(map.get("a")).isEqualTo(2);
    }

    @Test
    void aStreamLeavesOutWhatExpiresWhileItIsRead() {
        List.of("a", "b", "c").forEach(key -> map.put(key, 0, ofSeconds(key.equals("b") ? 1 : 9)));
        assertThat(map.entries().map(entry -> {
                    now = START.plusSeconds(1);
                    return entry.getKey();
                }))
                .containsExactly("a", "c");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void randomCallsAndRestartsMatchAModel(long seed) {
        record Timed(int value, Instant expiry) {}
        Random random = new Random(seed);
        TreeMap<String, Timed> model = new TreeMap<>();
        for (int step = 1; step <= 3000; step++) {
            now = now.plusSeconds(random.nextInt(2));
            model.values().removeIf(entry -> !entry.expiry().isAfter(now));
            String key = "k" + random.nextInt(30);
            Duration life = ofSeconds(1 + random.nextInt(40));
            Timed fresh = new Timed(random.nextInt(3), now.plus(life));
            Timed old = model.get(key);
            Integer was = old == null ? null : old.value();
            switch (random.nextInt(6)) {
                case 0 -> {
                    assertThat(map.put(key, fresh.value(), life)).isEqualTo(was);
                    model.put(key, fresh);
                }
                case 1 -> {
                    assertThat(map.putIfAbsent(key, fresh.value(), life)).isEqualTo(was);
                    model.putIfAbsent(key, fresh);
                }
                case 2 -> {
                    assertThat(map.remove(key)).isEqualTo(was);
                    model.remove(key);
                }
                case 3 ->
                    assertThat(map.remove(key, 1)).isEqualTo(old != null && old.value() == 1 && model.remove(key, old));
                case 4 -> {
                    assertThat(map.renew(key, life)).isEqualTo(old != null);
                    model.computeIfPresent(key, (unused, entry) -> new Timed(entry.value(), fresh.expiry()));
                }
                default -> {
                    map.compute(key, (unused, n) -> n == null ? (Integer) fresh.value() : n == 2 ? null : n + 1, life);
                    model.merge(
                            key, fresh, (e, unused) -> e.value() == 2 ? null : new Timed(e.value() + 1, e.expiry()));
                }
            }
            if (step % 1000 == 0) {
                store.close();
                open();
            }
            assertThat(map.count()).isEqualTo(model.size());
            assertThat(map.entries()
                            .map(e -> Map.entry(e.getKey(), new Timed(e.getValue(), map.expiresAt(e.getKey())))))
                    .containsExactlyElementsOf(model.entrySet());
        }
    }

    @Test
    void oneThreadWinsEachExpiredKeyAndNoCountIsLost() {
        store.close();
        store = Store.open(dir);
        openMap();
        store.write(tx -> {
            for (int key = 0; key < 50; key++) {
                map.in(tx).put("k" + key, -1, ofSeconds(1));
            }
        });
        now = START.plusSeconds(1);
        AtomicInteger wins = new AtomicInteger();
        try (Race race = new Race()) {
            for (int thread = 0; thread < 4; thread++) {
                race.start(() -> {
                    for (int key = 0; key < 50; key++) {
                        wins.addAndGet(map.putIfAbsent("k" + key, 0, ofSeconds(1)) == null ? 1 : 0);
                        map.compute("count", (unused, n) -> n == null ? 1 : n + 1, ofSeconds(1));
                    }
                });
            }
        }
        assertThat(wins).hasValue(50);
        assertThat(map.get("count")).isEqualTo(200);
        assertThat(map.count()).isEqualTo(51);
    }

    @Test
    void changesInATransactionRollBackWithIt() {
        assertThatThrownBy(() -> store.write(tx -> {
                    map.in(tx).put("a", 1, ofSeconds(1));
                    assertThat(map.in(tx).get("a")).isOne();
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(store.stats().rows()).isZero();
    }

    @Test
    void clearAndDropLeaveNothingAndAnOldHandleCannotReachANewMap() {
        map.put("a", 1, ofSeconds(1));
        map.clear();
        assertThat(store.stats().rows()).isZero();
        ExpiringMap<String, Integer> old = map;
        old.drop();
        assertThat(store.indexNames()).isEmpty();
        openMap();
        assertThatThrownBy(() -> old.put("a", 1, ofSeconds(1))).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> old.get("a")).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void theLimitsHoldAndWhatIsPastThemChangesNothing() {
        String longest = "k".repeat(Key.MAX_BYTES - 1);
        map.put(longest, 1, ChronoUnit.FOREVER.getDuration());
        assertThat(map.expiresAt(longest)).isEqualTo(Instant.MAX);
        assertThat(map.get(longest + "k")).isNull();

        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        assertThatThrownBy(() -> map.put(longest + "k", 1, ofSeconds(1))).isInstanceOf(bad);
        assertThatThrownBy(() -> map.put("a", 1, Duration.ZERO)).hasMessageContaining("positive");
        assertThatThrownBy(() -> map.renew(longest, ofSeconds(-1))).hasMessageContaining("positive");
        assertThatThrownBy(() -> map.put("a", null, ofSeconds(1))).isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> ExpiringMap.open(store, "m", KeyCodec.int64(), ValueCodec.int32()))
                .hasMessageContaining("key codec");
        assertThatThrownBy(() -> ExpiringMap.open(store, "n".repeat(201), KeyCodec.int64(), ValueCodec.int32()))
                .hasMessageContaining("200");

        ExpiringMap<Long, byte[]> blobs =
                ExpiringMap.open(store, "n".repeat(200), KeyCodec.int64(), ValueCodec.bytes());
        assertThatThrownBy(() -> blobs.put(1L, new byte[ExpiringMap.MAX_VALUE_BYTES + 1], ofSeconds(1)))
                .hasMessageContaining("at most " + ExpiringMap.MAX_VALUE_BYTES);
        assertThat(store.stats().rows()).isEqualTo(2);
        blobs.put(1L, new byte[ExpiringMap.MAX_VALUE_BYTES], Duration.ofDays(1));
        assertThat(blobs.count()).isOne();
    }

    @Test
    void itStoresWhatTheFormatSays() {
        map.put("a", 7, Duration.ofSeconds(24, 2));
        Row entry = store.index("tidemark.expiring.entries/m").get(Key.of("a")).orElseThrow();
        assertThat(HexFormat.of().formatHex(entry.value()))
                .isEqualTo("01" + "0000000000000400" + "00000002" + "00000007");
        assertThat(store.index("tidemark.expiring.due/m")
                        .get(Key.of(map.expiresAt("a"), entry.id()))
                        .orElseThrow()
                        .value())
                .isEqualTo(Key.of("a").toBytes());

        store.index("tidemark.expiring.entries/m").put(Key.of("a"), new byte[] {2});
        assertThatThrownBy(() -> map.get("a")).isInstanceOf(UnsupportedFormatException.class);
    }
}
