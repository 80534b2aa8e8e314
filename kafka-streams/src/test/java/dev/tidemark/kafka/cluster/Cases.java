package dev.tidemark.kafka.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.kafka.TidemarkDslStoreSuppliers;
import dev.tidemark.kafka.TidemarkStores;
import dev.tidemark.kafka.Timers;
import dev.tidemark.kafka.cluster.LoneInstance.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** Results that depend on what Kafka does with a store, checked on one broker under both group protocols. */
final class Cases {
    private static final int KEYS = 20_000;
    private static final String STORES = "dsl.store.suppliers.class";
    private static final Flow COUNT = (builder, input) ->
            input.groupByKey().count(Materialized.as("counts")).toStream().mapValues(count -> count.toString());

    private interface Check {
        /** Returns what it found. */
        String on(LoneInstance app) throws Exception;
    }

    private record Case(String name, int partitions, Map<String, String> settings, Check check) {}

    private static final List<Case> CASES = List.of(
            new Case("damage", 2, Map.of(), Cases::damage),
            new Case("damage-uncached", 2, Map.of("statestore.cache.max.bytes", "0"), Cases::damage),
            new Case(
                    "damage-transactional",
                    2,
                    Map.of("statestore.cache.max.bytes", "0", "enable.transactional.statestores", "true"),
                    Cases::damage),
            new Case("window-ahead", 1, Map.of("statestore.cache.max.bytes", "0"), Cases::windowAhead),
            new Case("engines", 1, Map.of("processing.guarantee", "at_least_once"), Cases::changeOfEngine),
            new Case("close", 1, Map.of("processing.guarantee", "at_least_once"), Cases::writeInClose),
            new Case("close-exactly-once", 1, Map.of(), Cases::writeInClose),
            new Case("idle-timers", 1, Map.of(), Cases::idleTimers));

    private Cases() {}

    /** An argument picks the cases whose names start with it. */
    public static void main(String[] args) throws IOException {
        // The cases make Kafka and the stores log failures. One that stops a thread is reported with its case.
        System.setProperty("cluster.log", System.getProperty("cluster.log", "off"));
        Logger.getLogger("").setLevel(Level.SEVERE);
        List<Case> picked = CASES.stream()
                .filter(one -> args.length == 0 || one.name().startsWith(args[0]))
                .toList();
        assertThat(picked).as("the cases of that name").isNotEmpty();
        Cluster.inScratch(dir -> {
            List<String> failed = new ArrayList<>();
            try (Broker broker = new Broker(dir.resolve("broker"))) {
                for (String protocol : List.of("classic", "streams")) {
                    for (Case one : picked) {
                        String id = one.name() + "." + protocol;
                        try (LoneInstance app = new LoneInstance(broker, dir.resolve(id), id, one.partitions())) {
                            app.config.put("group.protocol", protocol);
                            app.config.putAll(one.settings());
                            System.out.println(id + ": " + one.check().on(app));
                        } catch (AssertionError wrong) {
                            failed.add(id);
                            System.out.print(id + " FAILED: ");
                            wrong.printStackTrace(System.out);
                        }
                    }
                }
            }
            assertThat(failed).as("the cases that failed").isEmpty();
        });
    }

    /** The damage is met in the middle of a transaction, which then holds output of the damaged task and of another. */
    private static String damage(LoneInstance app) throws Exception {
        app.config.put("commit.interval.ms", "100000");
        Flow flow = (builder, input) -> {
            input.process(CommitsAtTheEnd::new);
            return COUNT.of(builder, input);
        };
        IntStream.range(0, KEYS).forEach(key -> app.send(keyOf(key)));
        assertThat(app.run(flow).size()).isEqualTo(KEYS);

        Path data = app.taskDirectory("0_0").resolve("counts/counts-tidemark/tidemark.data");
        String sound = Files.readString(data, ISO_8859_1);
        // A key that is in the file once is in a leaf alone. Damage to a branch would be met by the first read.
        String victim = IntStream.range(KEYS / 2, KEYS)
                .mapToObj(Cases::keyOf)
                .filter(key -> sound.contains(key) && sound.indexOf(key) == sound.lastIndexOf(key))
                .findFirst()
                .orElseThrow();
        String damaged = victim.replace('y', 'x');
        Files.writeString(data, sound.replace(victim, damaged), ISO_8859_1);

        IntStream.range(0, KEYS).forEach(key -> app.send(keyOf(key)));
        Map<String, String> counts = new HashMap<>();
        app.run(flow).forEach(count -> counts.merge(count.key(), count.value(), (first, next) -> first + "," + next));
        Map<String, Long> keysByCounts = IntStream.range(0, KEYS)
                .mapToObj(key -> counts.getOrDefault(keyOf(key), "lost"))
                .collect(Collectors.groupingBy(seen -> seen, TreeMap::new, Collectors.counting()));
        assertThat(keysByCounts).as("keys by their output in the second pass").isEqualTo(Map.of("2", (long) KEYS));
        assertThat(Files.readString(data, ISO_8859_1).contains(damaged))
                .as("the damaged file is still there")
                .isFalse();
        return "%,d keys were each counted to 2, and the store was rebuilt".formatted(KEYS);
    }

    private static String keyOf(int number) {
        return "key%05d".formatted(number);
    }

    private static final class CommitsAtTheEnd extends ContextualProcessor<String, String, Void, Void> {
        @Override
        public void process(Record<String, String> record) {
            if (Integer.parseInt(record.key().substring("key".length())) >= KEYS - 100) {
                context().commit();
            }
        }
    }

    private static String windowAhead(LoneInstance app) throws Exception {
        Flow windows = (builder, input) -> input.groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
                .count(Materialized.as("windows"))
                .toStream()
                .map((window, count) -> KeyValue.pair(window.key(), count.toString()));
        long now = System.currentTimeMillis();
        app.send("ahead", now + Duration.ofMinutes(50).toMillis());
        assertThat(app.run(windows)).hasSize(1);

        IntStream.range(0, 5).forEach(record -> app.send("current", now));
        return expect(valuesOf(app.run(windows)), "1", "2", "3", "4", "5");
    }

    private static String changeOfEngine(LoneInstance app) throws Exception {
        List<String> counts = new ArrayList<>();
        app.config.put("upgrade.from", "3.9");
        counts.addAll(countOneMore(app, RocksDBDslStoreSuppliers.class));
        assertThatThrownBy(() -> countOneMore(app, TidemarkDslStoreSuppliers.class))
                .hasStackTraceContaining("with upgrade.from=3.9");
        app.config.put(STORES, RocksDBDslStoreSuppliers.class);
        counts.addAll(valuesOf(app.run(COUNT)));

        // That RocksDB left its offsets in Kafka's file, and Tidemark must not take them either.
        app.config.remove("upgrade.from");
        counts.addAll(countOneMore(app, TidemarkDslStoreSuppliers.class));
        counts.addAll(countOneMore(app, RocksDBDslStoreSuppliers.class));
        return "refused with upgrade.from, and " + expect(counts, "1", "2", "3", "4");
    }

    private static List<String> countOneMore(LoneInstance app, Class<?> stores) throws Exception {
        app.config.put(STORES, stores);
        app.send("key");
        return valuesOf(app.run(COUNT));
    }

    /** The task also has a store with a changelog, so Kafka opens and closes both once more as it starts. */
    private static String writeInClose(LoneInstance app) throws Exception {
        Flow flow = (builder, input) -> {
            for (String name : List.of("logged", "unlogged")) {
                var store = Stores.keyValueStoreBuilder(
                        TidemarkStores.keyValueStore(name), Serdes.String(), Serdes.String());
                builder.addStateStore(name.equals("logged") ? store : store.withLoggingDisabled());
            }
            return input.process(WritesInClose::new, "logged", "unlogged");
        };
        List<String> found = new ArrayList<>();
        for (int start = 0; start < 2; start++) {
            app.send("key");
            found.addAll(valuesOf(app.run(flow)));
        }
        return expect(found, "nothing", "kept");
    }

    private static final class WritesInClose implements Processor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private KeyValueStore<String, String> logged;
        private KeyValueStore<String, String> unlogged;

        @Override
        public void init(ProcessorContext<String, String> context) {
            this.context = context;
            logged = context.getStateStore("logged");
            unlogged = context.getStateStore("unlogged");
        }

        @Override
        public void process(Record<String, String> record) {
            logged.put(record.key(), record.value());
            String found = unlogged.get("closed");
            context.forward(record.withValue(found == null ? "nothing" : found));
        }

        @Override
        public void close() {
            unlogged.put("closed", "kept");
        }
    }

    /** At the second start a timer fires before any record is read, so the timers add the input's offset themselves. */
    private static String idleTimers(LoneInstance app) throws Exception {
        Flow flow = (builder, input) -> input.process(FiresOnStarting::new, Application.addTimers(builder, "timers"));
        app.send("in an hour");
        List<String> found = new ArrayList<>();
        for (int start = 0; start < 2; start++) {
            app.start(flow);
            app.awaitInputCommitted();
            app.await("the timer fires", () -> !app.readOutput().isEmpty());
            app.readOutput();
            if (start == 0) {
                long before = app.bookkeepingRecords();
                Thread.sleep(5_000); // The span that is measured. Nothing is expected to happen in it.
                found.add(app.bookkeepingRecords() - before + " records in five idle seconds");
            } else {
                app.committedOffsets()
                        .values()
                        .forEach(offset ->
                                found.add("epoch " + offset.leaderEpoch().orElse(-1)));
            }
            app.stop();
        }
        return expect(found, "0 records in five idle seconds", "epoch 0");
    }

    private static final class FiresOnStarting implements Processor<String, String, String, String> {
        private Timers<String, String> timers;

        @Override
        public void init(ProcessorContext<String, String> context) {
            timers = Timers.open(
                    context,
                    "timers",
                    WALL_CLOCK_TIME,
                    Serdes.String(),
                    Serdes.String(),
                    timer -> context.forward(new Record<>(timer.key(), "fired", context.currentSystemTimeMs())));
            timers.schedule("at once", 0, null);
        }

        @Override
        public void process(Record<String, String> record) {
            timers.schedule(
                    record.key(),
                    System.currentTimeMillis() + Duration.ofHours(1).toMillis(),
                    null);
        }
    }

    private static List<String> valuesOf(List<ConsumerRecord<String, String>> output) {
        return output.stream().map(ConsumerRecord::value).toList();
    }

    private static String expect(List<String> found, String... expected) {
        assertThat(found).containsExactly(expected);
        return String.join(", ", found);
    }
}
