package dev.tidemark.kafka;

import static dev.tidemark.kafka.StoreFixtures.CHANGELOG;
import static dev.tidemark.kafka.StoreFixtures.bytes;
import static dev.tidemark.kafka.StoreFixtures.drain;
import static dev.tidemark.kafka.StoreFixtures.key;
import static dev.tidemark.kafka.StoreFixtures.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Index;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.kafka.StoreFixtures.Context;
import dev.tidemark.kafka.StoreFixtures.Mode;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.serialization.BytesSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bare stores against sorted maps, with keys that are prefixes of each other and end at and around each piece's edge. */
class StoreModelTest {
    private static final int[] LENGTHS = {0, 0, 0, 1, 498, 499, 500, 999, 1000, 1023, 1499};
    private static final byte[] ALPHABET = {0, 1, 'a', -1};
    private static final long RETENTION_MS = 200_000;
    private static final Duration RETENTION = Duration.ofMillis(RETENTION_MS);

    @TempDir
    Path directory;

    private static Bytes randomKey(Random random) {
        int shared = LENGTHS[random.nextInt(LENGTHS.length)];
        byte[] key = new byte[shared + random.nextInt(4)];
        Arrays.fill(key, random.nextInt(3) == 0 ? (byte) -1 : 0);
        for (int i = shared; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return Bytes.wrap(key);
    }

    private static Bytes randomBound(Random random) {
        return random.nextInt(5) == 0 ? null : randomKey(random);
    }

    private static boolean isBetween(Bytes key, Bytes from, Bytes to) {
        return (from == null || key.compareTo(from) >= 0) && (to == null || key.compareTo(to) <= 0);
    }

    private static <K> List<KeyValue<K, String>> select(Map<K, String> model, Predicate<K> test) {
        return model.entrySet().stream()
                .filter(row -> test.test(row.getKey()))
                .map(row -> KeyValue.pair(row.getKey(), row.getValue()))
                .toList();
    }

    private static <K> void assertBothWays(
            List<KeyValue<K, String>> expected,
            KeyValueIterator<K, byte[]> forwards,
            KeyValueIterator<K, byte[]> back) {
        assertThat(drain(forwards)).isEqualTo(expected);
        List<KeyValue<K, String>> reversed = drain(back);
        Collections.reverse(reversed);
        assertThat(reversed).isEqualTo(expected);
    }

    private static <K> byte[] change(Map<K, String> model, K key, Random random) {
        String value = random.nextInt(4) == 0 ? null : "v".repeat(random.nextInt(2)) + random.nextInt();
        model.compute(key, (unused, old) -> value);
        return value == null ? null : bytes(value);
    }

    private long rowsInFiles() {
        try (Store files = Store.open(directory.resolve("s/s-tidemark"))) {
            return files.verify().rows() - files.index(Tables.CHECKPOINT).count(Range.all());
        }
    }

    @ParameterizedTest
    @MethodSource("dev.tidemark.kafka.StoreFixtures#seeds")
    void keysOfAnyLengthKeepTheirOrder(long seed) {
        Random random = new Random(seed);
        Context context = new Context(directory, Mode.TRANSACTIONAL);
        KeyValueStore<Bytes, byte[]> store =
                context.open(TidemarkStores.keyValueStore("s").get());
        TreeMap<Bytes, String> model = new TreeMap<>();
        for (int step = 0; step < 3000; step++) {
            Bytes key = randomKey(random);
            assertThat(store.get(key)).isEqualTo(model.containsKey(key) ? bytes(model.get(key)) : null);
            store.put(key, change(model, key, random));
            if (step % 15 == 0) {
                Bytes from = randomBound(random);
                Bytes to = randomBound(random);
                assertBothWays(
                        select(model, k -> isBetween(k, from, to)),
                        store.range(from, to),
                        store.reverseRange(from, to));
                int length = key.get().length;
                assertThat(drain(store.prefixScan(key, new BytesSerializer())))
                        .isEqualTo(select(
                                model,
                                k -> k.get().length >= length
                                        && Arrays.equals(k.get(), 0, length, key.get(), 0, length)));
            }
            if (step % 1000 == 500) {
                store.commit(Map.of(CHANGELOG, (long) step));
                store.close();
                context.open(store);
            }
        }
        List<Bytes> visited = new ArrayList<>();
        try (KeyValueIterator<Bytes, byte[]> rows = store.all()) {
            rows.forEachRemaining(row -> {
                visited.add(row.key);
                store.delete(row.key);
            });
        }
        assertThat(visited).containsExactlyElementsOf(model.keySet());
        store.commit(Map.of());
        store.close();
        assertThat(rowsInFiles()).as("links left behind").isZero();
    }

    /** The order in which Kafka's cache merges: by segment, and then by the changelog's key. */
    private static SortedMap<Windowed<Bytes>, String> inCacheOrder(boolean isSession) {
        return new TreeMap<>(Comparator.comparing(
                (Windowed<Bytes> row) -> {
                    long time = isSession ? row.window().end() : row.window().start();
                    return ByteBuffer.allocate(row.key().get().length + 24)
                            .putLong(time / (RETENTION_MS / 2))
                            .put(row.key().get())
                            .putLong(time)
                            .putLong(isSession ? row.window().start() : 0)
                            .array();
                },
                Arrays::compareUnsigned));
    }

    @ParameterizedTest
    @MethodSource("dev.tidemark.kafka.StoreFixtures#seeds")
    void windowsAreFoundInTheCachesOrderUntilTheyExpire(long seed) {
        Random random = new Random(seed);
        WindowStore<Bytes, byte[]> store = new Context(directory, Mode.AT_LEAST_ONCE)
                .open(TidemarkStores.windowStore("s", RETENTION, Duration.ofMillis(10), false)
                        .get());
        SortedMap<Windowed<Bytes>, String> model = inCacheOrder(false);
        long streamTime = 0;
        for (int step = 0; step < 1500; step++) {
            long start = Math.max(0, step / 3 - random.nextInt(250)) * 1000L;
            Bytes key = randomKey(random);
            store.put(key, change(model, new Windowed<>(key, KafkaInternals.timeWindow(start, 10)), random), start);
            streamTime = Math.max(streamTime, start);
            long expiredThrough = streamTime - RETENTION_MS;
            if (step % 10 == 0) {
                model.keySet().removeIf(row -> row.window().start() <= expiredThrough);
                Bytes low = randomBound(random);
                Bytes high = randomBound(random);
                long from = start - 1000L * random.nextInt(200);
                long to = random.nextBoolean() ? Long.MAX_VALUE : start + 1000L * random.nextInt(-10, 100);
                Map<Windowed<Bytes>, String> inTime = new TreeMap<>(model);
                inTime.keySet()
                        .removeIf(row ->
                                row.window().start() < from || row.window().start() > to);
                assertBothWays(
                        select(inTime, row -> isBetween(row.key(), low, high)),
                        store.fetch(low, high, from, to),
                        store.backwardFetch(low, high, from, to));
                assertBothWays(
                        select(inTime, row -> row.key().equals(key)).stream()
                                .map(row -> KeyValue.pair(row.key.window().start(), row.value))
                                .toList(),
                        store.fetch(key, from, to),
                        store.backwardFetch(key, from, to));
            }
        }
        store.put(key("last"), bytes("v"), streamTime + 2 * RETENTION_MS);
        store.commit(Map.of());
        store.close();
        assertThat(rowsInFiles()).as("rows after all but one expired").isOne();
    }

    @ParameterizedTest
    @MethodSource("dev.tidemark.kafka.StoreFixtures#seeds")
    void sessionsAreFoundByKeyAndByTheirEnds(long seed) {
        Random random = new Random(seed);
        SessionStore<Bytes, byte[]> store = new Context(directory, Mode.AT_LEAST_ONCE)
                .open(Suppliers.session("s", Layout.Values.PLAIN, RETENTION, true)
                        .get());
        SortedMap<Windowed<Bytes>, String> model = inCacheOrder(true);
        Comparator<KeyValue<Windowed<Bytes>, String>> byEnd = Comparator.comparing(
                        (KeyValue<Windowed<Bytes>, String> row) ->
                                row.key.window().end())
                .thenComparing(row -> row.key.window().start())
                .thenComparing(row -> row.key.key());
        long streamTime = 0;
        for (int step = 0; step < 1500; step++) {
            long end = Math.max(3, step / 30 - random.nextInt(25)) * 10_000L;
            Windowed<Bytes> session = new Windowed<>(
                    randomKey(random), KafkaInternals.sessionWindow(end - 10_000L * random.nextInt(3), end));
            store.put(session, change(model, session, random));
            streamTime = Math.max(streamTime, end);
            if (step % 10 == 0) {
                Bytes low = randomBound(random);
                Bytes high = randomBound(random);
                long from = end - 10_000L * random.nextInt(20);
                long live = Math.max(from, streamTime - RETENTION_MS + 1);
                long to = end + 10_000L * random.nextInt(-3, 10);
                Predicate<Windowed<Bytes>> overlaps =
                        row -> row.window().end() >= live && row.window().start() <= to;
                assertBothWays(
                        select(model, overlaps.and(row -> isBetween(row.key(), low, high))),
                        store.findSessions(low, high, from, to),
                        store.backwardFindSessions(low, high, from, to));
                assertBothWays(
                        select(model, overlaps.and(row -> row.key().equals(session.key()))),
                        store.findSessions(session.key(), from, to),
                        store.backwardFindSessions(session.key(), from, to));
                assertThat(drain(store.findSessions(live, to)))
                        .isEqualTo(select(
                                        model,
                                        row -> row.window().end() >= live
                                                && row.window().end() <= to)
                                .stream()
                                .sorted(byEnd)
                                .toList());
            }
        }
        long later = streamTime + 2 * RETENTION_MS;
        store.put(new Windowed<>(key("last"), KafkaInternals.sessionWindow(later, later)), bytes("v"));
        store.commit(Map.of());
        store.close();
        assertThat(rowsInFiles()).as("one row, and its place in the time index").isEqualTo(2);
    }

    @Test
    void valuesLargerThanAPageAreFoundBesideLongKeys() {
        KeyValueStore<Bytes, byte[]> store = new Context(directory, Mode.AT_LEAST_ONCE)
                .open(TidemarkStores.keyValueStore("s").get());
        SortedMap<Bytes, String> model = new TreeMap<>();
        for (String key : List.of("a".repeat(600), "a".repeat(601), "b", "c".repeat(600), "d")) {
            model.put(key(key), "v".repeat(Storage.PAGE_BYTES + key.length()));
            store.put(key(key), bytes(model.get(key(key))));
        }
        assertBothWays(select(model, key -> true), store.all(), store.reverseAll());
        store.close();
    }

    @Test
    void keysOfMegabytesWorkAndAValuePastTheLimitIsRefused() {
        KeyValueStore<Bytes, byte[]> store = new Context(directory, Mode.AT_LEAST_ONCE)
                .open(TidemarkStores.keyValueStore("s").get());
        String shared = "k".repeat(4 << 20);
        store.put(key(shared + "b"), bytes("2"));
        store.put(key(shared + "a"), bytes("1"));
        assertThatThrownBy(() -> store.put(key("large"), new byte[Index.MAX_VALUE_BYTES + 1]))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("limit");

        assertThat(values(store.all())).containsExactly("1", "2");
        assertThat(store.delete(key(shared + "a"))).isEqualTo(bytes("1"));
        assertThat(values(store.reverseAll())).containsExactly("2");
        store.close();
    }
}
