package dev.tidemark.kafka;

import static dev.tidemark.kafka.Topologies.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.StoreFixtures.Mode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every stateful operator gives the same records as on RocksDB, for input with late records, deletes and odd keys. */
class EquivalenceTest {
    private static final int RECORDS = 400;
    private static final Duration GRACE = Duration.ofSeconds(20);
    private static final String CACHED_ON_CLOSE = "hopping on close";
    private static final List<String> KEYS = List.of(
            "", "a", "aa", "ab", "b", "é", "k".repeat(492), "k".repeat(500), "k".repeat(1024), "k".repeat(3000));

    @TempDir
    Path directory;

    private record Output(String key, Object value, long timestamp) {}

    static Stream<Arguments> runs() {
        return StoreFixtures.seeds()
                .boxed()
                .flatMap(seed -> Stream.of(
                        Arguments.of(3 * seed, "default", true, Mode.AT_LEAST_ONCE),
                        Arguments.of(3 * seed + 1, "default", false, Mode.EXACTLY_ONCE),
                        Arguments.of(3 * seed + 2, "headers", seed % 2 == 0, Mode.TRANSACTIONAL)));
    }

    @ParameterizedTest(name = "seed {0}, {1} format, cached {2}, {3}")
    @MethodSource("runs")
    void outputIsTheSameAsWithRocksDb(long seed, String format, boolean isCached, Mode mode) {
        Map<String, List<Output>> expected = run(seed, format, isCached, mode, RocksDBDslStoreSuppliers.class);
        Map<String, List<Output>> actual = run(seed, format, isCached, mode, TidemarkDslStoreSuppliers.class);
        if (isCached) {
            // Kafka's cache lets only its own store give windows that close together in the order of their starts.
            Stream.of(expected, actual)
                    .forEach(outputs -> outputs.get(CACHED_ON_CLOSE)
                            .sort(Comparator.comparing(output -> output.key().replaceAll("@.*", ""))));
        }
        expected.forEach((operator, outputs) -> {
            assertThat(outputs).as(operator).hasSizeGreaterThan(20);
            assertThat(actual.get(operator)).as(operator).containsExactlyElementsOf(outputs);
        });
    }

    private Map<String, List<Output>> run(long seed, String format, boolean isCached, Mode mode, Class<?> suppliers) {
        Map<String, List<Output>> outputs = new TreeMap<>();
        StreamsBuilder builder = new StreamsBuilder();
        operators(builder, isCached).forEach((operator, stream) -> {
            List<Output> records = new ArrayList<>();
            outputs.put(operator, records);
            collect(stream, records);
        });
        Map<String, ?> settings = Map.of(
                StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, suppliers,
                StreamsConfig.DSL_STORE_FORMAT_CONFIG, format,
                StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, isCached ? 200_000 : 0);
        Path state = directory.resolve(suppliers.getSimpleName());
        try (TopologyTestDriver driver = Topologies.drive(builder, Topologies.config(state, mode, settings))) {
            String opened = suppliers == TidemarkDslStoreSuppliers.class ? "-tidemark" : "rocksdb";
            assertThat(state).isDirectoryRecursivelyContaining("glob:**" + opened);
            feed(driver, new Random(seed));
        }
        return outputs;
    }

    private static <K, V> void collect(KStream<K, V> stream, List<Output> records) {
        stream.process(() -> (Record<K, V> record) ->
                records.add(new Output(String.valueOf(record.key()), record.value(), record.timestamp())));
    }

    private static void feed(TopologyTestDriver driver, Random random) {
        List<TestInputTopic<String, String>> topics = Stream.of("left", "left", "right", "orders", "customers")
                .map(topic -> Topologies.input(driver, topic))
                .toList();
        long now = 1_000_000;
        for (int i = 0; i < RECORDS; i++) {
            // Whole seconds meet the edges of windows, and the rare jump expires whole segments.
            now += 1000L * (random.nextInt(150) == 0 ? 200 : random.nextInt(3));
            long lateness = 1000L * (random.nextInt(4) == 0 ? random.nextInt(120) : 0);
            String value = random.nextInt(6) == 0 ? null : random.nextInt(KEYS.size()) + ":" + i;
            topics.get(random.nextInt(topics.size()))
                    .pipeInput(KEYS.get(random.nextInt(KEYS.size())), value, now - lateness);
        }
    }

    private static Map<String, KStream<?, ?>> operators(StreamsBuilder builder, boolean isCached) {
        KStream<String, String> left = builder.stream("left");
        KStream<String, String> right = builder.stream("right");
        KTable<String, String> orders = builder.table("orders", Materialized.as("orders"));
        KTable<String, String> customers = builder.table("customers", Materialized.as("customers"));
        KGroupedStream<String, String> grouped = left.groupByKey();
        TimeWindows hopping = TimeWindows.ofSizeAndGrace(MINUTE, GRACE).advanceBy(Duration.ofSeconds(15));
        SlidingWindows sliding = SlidingWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(30), GRACE);
        SessionWindows sessions = SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(15), GRACE);
        JoinWindows near = JoinWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(30), GRACE);
        EmitStrategy onClose = EmitStrategy.onWindowClose();
        ValueJoiner<String, String, String> pair = (one, other) -> one + "+" + other;

        Map<String, KStream<?, ?>> operators = new TreeMap<>();
        operators.put("count", grouped.count().toStream());
        operators.put("hopping", grouped.windowedBy(hopping).count().toStream());
        operators.put("sliding", grouped.windowedBy(sliding).count().toStream());
        operators.put("session", grouped.windowedBy(sessions).count().toStream());
        operators.put(
                CACHED_ON_CLOSE,
                grouped.windowedBy(hopping)
                        .emitStrategy(onClose)
                        .count(withCache(Materialized.as("closing"), isCached))
                        .toStream());
        operators.put(
                "sliding on close",
                grouped.windowedBy(sliding).emitStrategy(onClose).count().toStream());
        operators.put(
                "session on close",
                grouped.windowedBy(sessions).emitStrategy(onClose).count().toStream());
        operators.put("stream join", left.join(right, pair, near));
        operators.put("outer stream join", left.outerJoin(right, pair, near));
        operators.put("stream-table join", left.leftJoin(customers, pair));
        operators.put("table join", orders.outerJoin(customers, pair).toStream());
        operators.put(
                "foreign-key join",
                orders.leftJoin(customers, (String order) -> KEYS.get(order.charAt(0) - '0'), pair)
                        .toStream());
        return operators;
    }

    private static <K, V, S extends StateStore> Materialized<K, V, S> withCache(
            Materialized<K, V, S> store, boolean isCached) {
        return isCached ? store : store.withCachingDisabled();
    }
}
