package dev.tidemark.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.test.InternalMockProcessorContext;

/** What the tests of bare stores share. */
final class StoreFixtures {
    static final TopicPartition CHANGELOG = new TopicPartition("changelog", 0);

    /** How many seeds the random tests run. For more: {@code -Dtidemark.kafka.seeds=100}. */
    private static final int SEEDS = Integer.getInteger("tidemark.kafka.seeds", 1);

    private StoreFixtures() {}

    enum Mode {
        AT_LEAST_ONCE,
        EXACTLY_ONCE,
        TRANSACTIONAL;

        Map<String, Object> config() {
            Map<String, Object> config = new HashMap<>();
            config.put(StreamsConfig.APPLICATION_ID_CONFIG, "test");
            config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "unused:0");
            if (this != AT_LEAST_ONCE) {
                config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
                config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, this == TRANSACTIONAL);
            }
            return config;
        }
    }

    /** A task's directory and settings, and a way to restore into the store that was opened last. */
    static class Context extends InternalMockProcessorContext<Object, Object> {
        boolean isLogged = true;
        private RecordBatchingStateRestoreCallback callback;

        Context(Path directory, Mode mode) {
            this(directory, mode, Map.of());
        }

        Context(Path directory, Mode mode, Map<String, ?> settings) {
            super(directory.toFile(), new StreamsConfig(Topologies.config(directory, mode, settings)));
        }

        <S extends StateStore> S open(S store) {
            store.init(this, store);
            return store;
        }

        @Override
        public void register(StateStore store, StateRestoreCallback restore) {
            callback = (RecordBatchingStateRestoreCallback) restore;
        }

        @Override
        public String changelogFor(String storeName) {
            return isLogged ? CHANGELOG.topic() : null;
        }

        void restore(long offset, byte[] key, String value) {
            byte[] bytes = value == null ? null : bytes(value);
            callback.restoreBatch(List.of(new ConsumerRecord<>(CHANGELOG.topic(), 0, offset, key, bytes)));
        }
    }

    static LongStream seeds() {
        return LongStream.range(0, SEEDS);
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static Bytes key(String text) {
        return Bytes.wrap(bytes(text));
    }

    static <K> List<KeyValue<K, String>> drain(KeyValueIterator<K, byte[]> rows) {
        try (rows) {
            List<KeyValue<K, String>> all = new ArrayList<>();
            rows.forEachRemaining(row -> all.add(KeyValue.pair(row.key, new String(row.value, UTF_8))));
            return all;
        }
    }

    static List<String> values(KeyValueIterator<?, byte[]> rows) {
        return drain(rows).stream().map(row -> row.value).toList();
    }
}
