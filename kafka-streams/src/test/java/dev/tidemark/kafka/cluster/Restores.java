package dev.tidemark.kafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.TidemarkDslStoreSuppliers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;

/** Counts the changelog records that a lone instance restores when it is killed and starts again on its own disk. */
final class Restores {
    private static final String STALL_AT = "stall.at";
    private static final String STALLED = "stalled";

    private final int killAt;
    private final int keys;
    private int outputs;

    private Restores(int killAt) {
        this.killAt = killAt;
        keys = killAt / 2;
    }

    /** Each argument is a number of records to kill the instance after. */
    public static void main(String[] args) throws IOException {
        System.out.println("| Killed after | Transactional stores | Stores | Restored |\n|---|---|---|---|");
        for (String records : args) {
            for (String transactional : List.of("true", "false")) {
                for (Class<?> stores : List.of(TidemarkDslStoreSuppliers.class, RocksDBDslStoreSuppliers.class)) {
                    Cluster.inScratch(dir -> System.out.printf(
                            "| %s | %s | %s | %,d |%n",
                            records,
                            transactional,
                            stores.getSimpleName().replace("DslStoreSuppliers", ""),
                            new Restores(Integer.parseInt(records)).measure(dir, transactional, stores)));
                }
            }
        }
    }

    private long measure(Path dir, String transactional, Class<?> stores) throws Exception {
        Map<String, String> settings = Map.of(
                "enable.transactional.statestores", transactional,
                "dsl.store.suppliers.class", stores.getName(),
                "num.standby.replicas", "0",
                "statestore.cache.max.bytes", "0",
                // A timeout would be a second failure, with a restore of its own.
                "transaction.timeout.ms", "60000",
                "session.timeout.ms", "10000");
        int records = killAt + 1_000;
        try (Cluster cluster = new Cluster(dir, 1, settings, this::check)) {
            for (int i = 0; i < records; i++) {
                cluster.send(new ProducerRecord<>(Cluster.INPUT, keyOf(i), Integer.toString(i)));
            }
            cluster.configure(STALL_AT, Integer.toString(killAt));
            Instance first = cluster.start("a", Count.class);
            cluster.await("it reaches the record to be killed at", () -> first.count(STALLED) > 0);
            first.kill();
            assertThat(first.count(InstanceMain.RESTORED)).isZero();

            cluster.configure(STALL_AT, "never");
            Instance second = cluster.start("a", Count.class);
            cluster.await("every record is counted", () -> outputs >= records && second.runs(1, 0));
            cluster.drain();
            assertThat(outputs).isEqualTo(records);
            return second.count(InstanceMain.RESTORED);
        }
    }

    /** Takes the keys in turn, in a scattered order. */
    private String keyOf(int record) {
        return "%016x".formatted((record % keys) * 0x9E3779B97F4A7C15L);
    }

    private void check(ConsumerRecord<String, String> output) {
        assertThat(output.key() + "=" + output.value()).isEqualTo(keyOf(outputs) + "=" + (outputs / keys + 1));
        outputs++;
    }

    /** A count by key that stops dead at one record, so that the kill lands at the same place for every store. */
    public static final class Count implements Application {
        @Override
        public Topology topology(Properties config) {
            String stallAt = config.getProperty(STALL_AT);
            StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(config)));
            builder.stream(Cluster.INPUT, Consumed.with(Serdes.String(), Serdes.String()))
                    .peek((key, number) -> {
                        if (number.equals(stallAt)) {
                            InstanceMain.add(STALLED, 1);
                            new Semaphore(0).acquireUninterruptibly();
                        }
                    })
                    .groupByKey()
                    .count(Materialized.as("counts"))
                    .toStream()
                    .mapValues(count -> count.toString())
                    .to(Cluster.OUTPUT, Produced.with(Serdes.String(), Serdes.String()));
            return builder.build();
        }
    }
}
