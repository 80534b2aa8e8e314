package dev.tidemark.kafka.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/** A broker, the instances of one exactly-once application, and a client that feeds it and reads what it commits. */
public final class Cluster implements AutoCloseable {
    public static final String INPUT = "input";
    public static final String OUTPUT = "output";
    private static final Duration DEADLINE = Duration.ofMinutes(4);

    private final Path dir;
    private final Map<String, String> config = new HashMap<>();
    private final Consumer<ConsumerRecord<String, String>> onOutput;
    private final List<Instance> instances = new ArrayList<>();
    private final Broker broker;
    private KafkaProducer<String, String> producer;
    private KafkaConsumer<String, String> consumer;
    private volatile Exception sendFailure;

    public Cluster(
            Path dir, int partitions, Map<String, String> settings, Consumer<ConsumerRecord<String, String>> onOutput)
            throws IOException, InterruptedException, ExecutionException {
        this.dir = dir;
        this.onOutput = onOutput;
        broker = new Broker(dir.resolve("broker"));
        config.put("bootstrap.servers", broker.address());
        config.put("application.id", "app");
        config.put("processing.guarantee", "exactly_once_v2");
        config.put("num.standby.replicas", "1");
        // Kafka's defaults wait 45 seconds for a dead instance, and ten minutes to give tasks back to one that lags.
        config.put("session.timeout.ms", "2000");
        config.put("heartbeat.interval.ms", "250");
        config.put("transaction.timeout.ms", "3000");
        config.put("acceptable.recovery.lag", "1000000000");
        config.putAll(settings);
        try {
            connect(partitions);
        } catch (InterruptedException | ExecutionException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** What runs in a scratch directory. */
    public interface Run {
        void in(Path dir) throws Exception;
    }

    /** For a main method. The JVM ends with its parent, or on a failure, which leaves the instances' logs. */
    public static void inScratch(Run run) throws IOException {
        ProcessHandle.current().parent().ifPresent(script -> {
            var unused = script.onExit().thenRun(() -> Runtime.getRuntime().halt(2));
        });
        Path dir = Files.createTempDirectory("tidemark-kafka");
        try {
            run.in(dir);
        } catch (Exception | AssertionError e) {
            System.err.println("Failed. The logs and stores are in " + dir);
            Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
            System.exit(1);
        }
        Utils.delete(dir.toFile());
    }

    private void connect(int partitions) throws InterruptedException, ExecutionException {
        Map<String, Object> client = new HashMap<>(Map.of("bootstrap.servers", broker.address()));
        try (Admin admin = Admin.create(client)) {
            admin.createTopics(Stream.of(INPUT, OUTPUT)
                            .map(name -> new NewTopic(name, partitions, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
        producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
        client.putAll(Map.of(
                "isolation.level", "read_committed", "auto.offset.reset", "earliest", "max.poll.records", 10_000));
        consumer = new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer());
        consumer.assign(IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(OUTPUT, partition))
                .toList());
        // A first write that reaches a partition before its leader is ready can be overtaken by the second.
        consumer.endOffsets(IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(INPUT, partition))
                .toList());
    }

    /** Starts a process. One with the name of an earlier one finds its state directory. */
    public Instance start(String name, Class<? extends Application> application) throws IOException {
        Map<String, String> own = new HashMap<>(config);
        own.put("client.id", name);
        own.put("state.dir", stateDir(name).toString());
        Instance instance = new Instance(name, application, own, dir);
        instances.add(instance);
        return instance;
    }

    /** Changes a setting for the instances that start from now on. */
    void configure(String key, String value) {
        config.put(key, value);
    }

    Path stateDir(String name) {
        return dir.resolve(name);
    }

    public void send(ProducerRecord<String, String> record) {
        var unused = producer.send(record, (metadata, failure) -> {
            if (failure != null) {
                sendFailure = failure;
            }
        });
    }

    /** Reads committed output until the condition holds. Fails at once if an instance has ended by itself. */
    public void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (!condition.getAsBoolean()) {
            if (sendFailure != null) {
                throw new AssertionError("The input was refused", sendFailure);
            }
            if (System.nanoTime() - deadline > 0 || instances.stream().anyMatch(Instance::failed)) {
                throw new AssertionError("Gave up waiting until " + what + ".\n"
                        + instances.stream()
                                .filter(instance -> !instance.killed())
                                .map(Instance::describe)
                                .collect(Collectors.joining("\n")));
            }
            consumer.poll(Duration.ofMillis(20)).forEach(onOutput);
        }
    }

    /** Kills every instance, and reads the rest of what they committed. */
    public void drain() {
        instances.forEach(Instance::kill);
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        await(
                "the output is read",
                () -> ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue()));
    }

    @Override
    public void close() {
        try (broker) {
            instances.forEach(Instance::kill);
            Utils.closeQuietly(consumer, "the consumer");
            if (producer != null) {
                producer.close(Duration.ZERO);
            }
        }
    }
}
