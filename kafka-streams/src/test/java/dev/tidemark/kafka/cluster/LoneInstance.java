package dev.tidemark.kafka.cluster;

import static dev.tidemark.kafka.cluster.Cluster.INPUT;
import static dev.tidemark.kafka.cluster.Cluster.OUTPUT;

import dev.tidemark.kafka.TidemarkDslStoreSuppliers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.KStream;

/** An application with topics of its own on a shared broker. It runs in this JVM, and is stopped and started cleanly. */
final class LoneInstance implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofMinutes(4);

    /** The settings of the next start. */
    final Properties config = new Properties();

    private final String id;
    private final Path dir;
    private final Admin admin;
    private final KafkaProducer<String, String> producer;
    private final KafkaConsumer<String, String> consumer;
    private final List<TopicPartition> inputs;
    private KafkaStreams streams;
    private volatile Throwable failure;

    /** What an application makes of its input. */
    interface Flow {
        KStream<String, String> of(StreamsBuilder builder, KStream<String, String> input);
    }

    LoneInstance(Broker broker, Path dir, String id, int partitions) throws Exception {
        this.id = id;
        this.dir = dir;
        config.put("bootstrap.servers", broker.address());
        config.put("application.id", id);
        config.put("state.dir", dir.toString());
        config.put("processing.guarantee", "exactly_once_v2");
        config.put("commit.interval.ms", "100");
        config.put("producer.transaction.timeout.ms", "120000");
        config.put("dsl.store.suppliers.class", TidemarkDslStoreSuppliers.class);
        config.put("default.key.serde", Serdes.StringSerde.class);
        config.put("default.value.serde", Serdes.StringSerde.class);
        // A new partition can refuse the first batch and take the second, after which the first never fits.
        config.put("max.in.flight.requests.per.connection", "1");

        Map<String, Object> client = Map.of(
                "bootstrap.servers",
                broker.address(),
                "max.in.flight.requests.per.connection",
                1,
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                50,
                "auto.offset.reset",
                "earliest");
        admin = Admin.create(client);
        admin.createTopics(Stream.of(INPUT, OUTPUT)
                        .map(name -> new NewTopic(id + name, partitions, (short) 1))
                        .toList())
                .all()
                .get();
        producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
        consumer = new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer());
        inputs = partitionsOf(INPUT, partitions);
        consumer.assign(partitionsOf(OUTPUT, partitions));
    }

    private List<TopicPartition> partitionsOf(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> new TopicPartition(id + topic, partition))
                .toList();
    }

    Path taskDirectory(String task) {
        return dir.resolve(id).resolve(task);
    }

    void send(String key) {
        send(key, System.currentTimeMillis());
    }

    void send(String key, long time) {
        var unused = producer.send(new ProducerRecord<>(id + INPUT, null, time, key, "v"));
    }

    /** Any failure of a thread stops the instance, as it does by default. */
    void start(Flow flow) {
        producer.flush();
        failure = null;
        StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(config)));
        flow.of(builder, builder.stream(id + INPUT)).to(id + OUTPUT);
        streams = new KafkaStreams(builder.build(), config);
        streams.setUncaughtExceptionHandler(cause -> {
            failure = cause;
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
    }

    void stop() {
        if (streams != null) {
            streams.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP));
        }
    }

    /** Processes all the input so far, stops, and returns the output that was committed meanwhile. */
    List<ConsumerRecord<String, String>> run(Flow flow) throws Exception {
        try {
            start(flow);
            awaitInputCommitted();
        } finally {
            stop();
        }
        return readOutput();
    }

    void awaitInputCommitted() throws Exception {
        Map<TopicPartition, Long> ends = consumer.endOffsets(inputs);
        await("the input is committed", () -> {
            Map<TopicPartition, OffsetAndMetadata> committed = committedOffsets();
            return streams.state() == KafkaStreams.State.RUNNING
                    && inputs.stream()
                            .allMatch(input -> committed.get(input) != null
                                    && committed.get(input).offset() == ends.get(input));
        });
    }

    Map<TopicPartition, OffsetAndMetadata> committedOffsets() throws Exception {
        return admin.listConsumerGroupOffsets(id)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    /** Waits until no transaction is open, and reads the output that is new. */
    List<ConsumerRecord<String, String>> readOutput() throws Exception {
        List<TransactionState> open =
                List.of(TransactionState.ONGOING, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT);
        await(
                "no transaction is open",
                () -> admin.listTransactions().all().get().stream()
                        .noneMatch(
                                found -> found.transactionalId().startsWith(id + "-") && open.contains(found.state())));
        List<ConsumerRecord<String, String>> output = new ArrayList<>();
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        await("the output is read", () -> {
            for (var batch = consumer.poll(Duration.ofMillis(20));
                    !batch.isEmpty();
                    batch = consumer.poll(Duration.ZERO)) {
                batch.forEach(output::add);
            }
            return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
        });
        return output;
    }

    /** All the records so far in the broker's topics of transactions and of offsets. */
    long bookkeepingRecords() throws Exception {
        var latest = Map.of(
                new TopicPartition("__transaction_state", 0), OffsetSpec.latest(),
                new TopicPartition("__consumer_offsets", 0), OffsetSpec.latest());
        return admin.listOffsets(latest).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (!condition.call()) {
            if (failure != null || System.nanoTime() - deadline > 0) {
                throw new AssertionError("Gave up waiting until " + what + " in " + id, failure);
            }
            Thread.sleep(50);
        }
    }

    @Override
    public void close() {
        try (admin;
                producer;
                consumer) {
            stop();
        }
    }
}
