package dev.tidemark.kafka;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;

/** Runs DSL topologies on strings in Kafka's test driver. */
final class Topologies {
    static final Duration MINUTE = Duration.ofMinutes(1);

    private Topologies() {}

    /** With Tidemark's one line, unless {@code settings} replaces it. */
    static Properties config(Path directory, StoreFixtures.Mode mode, Map<String, ?> settings) {
        Properties config = new Properties();
        config.putAll(mode.config());
        config.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put("dsl.store.suppliers.class", "dev.tidemark.kafka.TidemarkDslStoreSuppliers");
        // Emit without waiting for the wall clock.
        config.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0L);
        config.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_OUTER_JOIN_SPURIOUS_RESULTS_FIX, 0L);
        config.putAll(settings);
        return config;
    }

    static TopologyTestDriver drive(StreamsBuilder builder, Properties config) {
        return new TopologyTestDriver(builder.build(), config, Instant.EPOCH);
    }

    static TestInputTopic<String, String> input(TopologyTestDriver driver, String topic) {
        return driver.createInputTopic(topic, new StringSerializer(), new StringSerializer());
    }
}
