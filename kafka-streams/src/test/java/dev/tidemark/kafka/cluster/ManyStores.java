package dev.tidemark.kafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.kafka.TidemarkDslStoreSuppliers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.QueryableStoreType;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/** One instance with 50 tasks of four stores, and a global table. It checks their totals, wipes them, and checks again. */
final class ManyStores {
    private static final int PARTITIONS = 50;
    private static final int KEYS = 10_000;
    private static final int RECORDS = 2 * KEYS;
    private static final int GLOBAL_RECORDS = 100;

    private ManyStores() {}

    public static void main(String[] arguments) throws Exception {
        assertThatThrownBy(() -> Class.forName("org.rocksdb.RocksDB")).isInstanceOf(ClassNotFoundException.class);
        Map<String, Object> broker = Map.of(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0]);
        produce(broker);

        Properties config = new Properties();
        config.putAll(broker);
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "many");
        config.put(StreamsConfig.STATE_DIR_CONFIG, arguments[1]);
        config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, TidemarkDslStoreSuppliers.class);
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put("group.instance.id", "only"); // The second start takes the first one's place at once.
        for (String phase : List.of("processed", "restored")) {
            try (KafkaStreams streams = new KafkaStreams(topology(), config)) {
                streams.cleanUp();
                streams.start();
                awaitTotals(streams);
                try (Stream<Path> files = Files.walk(Path.of(arguments[1]), 4)) {
                    long stores = files.filter(file -> file.toString().matches(".*/\\d+_\\d+/.*-tidemark"))
                            .count();
                    System.out.println(phase + " into " + stores + " stores");
                }
            }
        }
    }

    private static void produce(Map<String, Object> broker) throws Exception {
        try (Admin admin = Admin.create(broker)) {
            admin.createTopics(
                            List.of(new NewTopic("input", PARTITIONS, (short) 1), new NewTopic("global", 2, (short) 1)))
                    .all()
                    .get();
        }
        // A new partition can refuse the first batch and take the second, after which the first never fits.
        Map<String, Object> inOrder = new HashMap<>(broker);
        inOrder.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        long now = System.currentTimeMillis();
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(inOrder, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < RECORDS; i++) {
                var unused = producer.send(new ProducerRecord<>("input", null, now + i, "key " + i % KEYS, "v"));
            }
            for (int i = 0; i < GLOBAL_RECORDS; i++) {
                var unused = producer.send(new ProducerRecord<>("global", "key " + i, "v"));
            }
        }
    }

    private static Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> grouped =
                builder.<String, String>stream("input").groupByKey();
        TimeWindows windows = TimeWindows.ofSizeAndGrace(Duration.ofSeconds(15), Duration.ofHours(1));
        grouped.count(Materialized.as("counts"));
        grouped.windowedBy(windows).count(Materialized.as("windows"));
        grouped.windowedBy(windows).emitStrategy(EmitStrategy.onWindowClose()).count(Materialized.as("closing"));
        grouped.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofHours(1)))
                .count(Materialized.as("sessions"));
        builder.globalTable("global", Materialized.as("global"));
        return builder.build();
    }

    private static void awaitTotals(KafkaStreams streams) throws InterruptedException {
        List<Long> expected = Stream.of(RECORDS, RECORDS, RECORDS, RECORDS, GLOBAL_RECORDS)
                .map(Integer::longValue)
                .toList();
        List<Long> totals = List.of();
        for (int tries = 0; !totals.equals(expected) && tries < 200; tries++) {
            Thread.sleep(500);
            try {
                totals = streams.state() == KafkaStreams.State.RUNNING ? totals(streams) : totals;
            } catch (InvalidStateStoreException rebalancing) {
                totals = List.of();
            }
        }
        assertThat(totals).isEqualTo(expected);
        // Unlike the first kind of query, a range query passes the cache by, so it may see less.
        assertThat(streams.query(StateQueryRequest.inStore("counts").withQuery(RangeQuery.<String, Long>withNoBounds()))
                        .getPartitionResults()
                        .values())
                .hasSize(PARTITIONS)
                .allSatisfy(result ->
                        assertThat(sum(result.getResult(), Long::longValue)).isLessThan(RECORDS));
    }

    private static List<Long> totals(KafkaStreams streams) {
        return List.of(
                sum(
                        store(streams, "counts", QueryableStoreTypes.<String, Long>keyValueStore())
                                .all(),
                        Long::longValue),
                sum(
                        store(streams, "windows", QueryableStoreTypes.<String, Long>windowStore())
                                .all(),
                        Long::longValue),
                sum(
                        store(streams, "closing", QueryableStoreTypes.<String, Long>windowStore())
                                .all(),
                        Long::longValue),
                sum(
                        store(streams, "sessions", QueryableStoreTypes.<String, Long>sessionStore())
                                .fetch(null, null),
                        Long::longValue),
                sum(
                        store(streams, "global", QueryableStoreTypes.<String, String>keyValueStore())
                                .all(),
                        value -> 1));
    }

    private static <T> T store(KafkaStreams streams, String name, QueryableStoreType<T> type) {
        return streams.store(StoreQueryParameters.fromNameAndType(name, type));
    }

    private static <V> long sum(KeyValueIterator<?, V> rows, ToLongFunction<V> count) {
        try (rows) {
            long sum = 0;
            while (rows.hasNext()) {
                sum += count.applyAsLong(rows.next().value);
            }
            return sum;
        }
    }
}
