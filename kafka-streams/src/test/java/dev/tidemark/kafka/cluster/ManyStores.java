package dev.tidemark.kafka.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.kafka.TidemarkDslStoreSuppliers;
import java.io.IOException;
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
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.QueryableStoreType;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/**
 * One instance with 50 tasks of four stores, and a global table. It counts a round of records and stops. Then half of its
 * tasks are wiped and one store is damaged, and it counts another round.
 */
final class ManyStores {
    private static final int PARTITIONS = 50;
    private static final int KEYS = 10_000;
    private static final long GLOBAL_KEYS = 100;

    private ManyStores() {}

    public static void main(String[] arguments) throws Exception {
        assertThatThrownBy(() -> Class.forName("org.rocksdb.RocksDB")).isInstanceOf(ClassNotFoundException.class);
        Map<String, Object> broker = Map.of(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0]);
        createTopics(broker);

        Properties config = new Properties();
        config.putAll(broker);
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "many");
        config.put(StreamsConfig.STATE_DIR_CONFIG, arguments[1]);
        config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, TidemarkDslStoreSuppliers.class);
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, true);
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
        config.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 120_000);
        config.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        config.put("group.instance.id", "only"); // The second start takes the first one's place at once.

        Path tasks = Path.of(arguments[1], "many");
        long startMs = System.currentTimeMillis();
        for (int round = 1; round <= 2; round++) {
            produce(broker, startMs + (long) round * KEYS);
            try (KafkaStreams streams = new KafkaStreams(topology(), config)) {
                streams.start();
                awaitTotals(streams, (long) round * KEYS);
                try (Stream<Path> files = Files.walk(tasks, 3)) {
                    long stores = files.filter(
                                    file -> tasks.relativize(file).toString().matches("\\d.*-tidemark"))
                            .count();
                    System.out.println("Round " + round + " is exact in " + stores + " stores");
                }
            }
            if (round == 1) {
                wipeHalfAndDamageOne(tasks);
            }
        }
    }

    private static void wipeHalfAndDamageOne(Path tasks) throws IOException {
        try (Stream<Path> all = Files.list(tasks)) {
            for (Path task : all.toList()) {
                String name = task.getFileName().toString();
                if (name.matches("\\d+_\\d*[13579]")) {
                    Utils.delete(task.toFile());
                } else if (name.matches("\\d+_0")) {
                    Path data = task.resolve("counts/counts-tidemark/tidemark.data");
                    Files.writeString(data, Files.readString(data, ISO_8859_1).replace("key ", "bad "), ISO_8859_1);
                }
            }
        }
    }

    private static void createTopics(Map<String, Object> broker) throws Exception {
        try (Admin admin = Admin.create(broker)) {
            admin.createTopics(
                            List.of(new NewTopic("input", PARTITIONS, (short) 1), new NewTopic("global", 2, (short) 1)))
                    .all()
                    .get();
        }
    }

    private static void produce(Map<String, Object> broker, long fromMs) {
        // A new partition can refuse the first batch and take the second, after which the first never fits.
        Map<String, Object> inOrder = new HashMap<>(broker);
        inOrder.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        try (KafkaProducer<String, String> producer =
                new KafkaProducer<>(inOrder, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < KEYS; i++) {
                var unused = producer.send(new ProducerRecord<>("input", null, fromMs + i, "key " + i, "v"));
            }
            for (int i = 0; i < GLOBAL_KEYS; i++) {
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

    private static void awaitTotals(KafkaStreams streams, long records) throws InterruptedException {
        List<Long> expected = List.of(records, records, records, records, records, GLOBAL_KEYS);
        Object found = "no answer";
        for (int tries = 0; !found.equals(expected) && tries < 400; tries++) {
            Thread.sleep(500);
            try {
                found = streams.state() == KafkaStreams.State.RUNNING ? totals(streams) : found;
            } catch (StreamsException rebuilding) {
                found = rebuilding;
            }
        }
        assertThat(found).isEqualTo(expected);
    }

    /** By the second kind of interactive query, which sees only what Kafka has committed. */
    private static long committedCount(KafkaStreams streams) {
        StateQueryRequest<KeyValueIterator<String, Long>> request = StateQueryRequest.inStore("counts")
                .withQuery(RangeQuery.<String, Long>withNoBounds())
                .withIsolationLevel(IsolationLevel.READ_COMMITTED);
        return streams.query(request).getPartitionResults().values().stream()
                .filter(QueryResult::isSuccess)
                .mapToLong(result -> sum(result.getResult(), Long::longValue))
                .sum();
    }

    private static List<Long> totals(KafkaStreams streams) {
        return List.of(
                committedCount(streams),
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
