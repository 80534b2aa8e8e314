package dev.tidemark.kafka.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.SplittableRandom;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.test.InternalMockProcessorContext;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Stands in for a stream task: it opens one store inside Kafka's wrappers, and commits it as the mode would. */
@State(Scope.Thread)
public abstract class Task {
    static final Path DATA = Path.of(
            "target", "kafka-bench", Long.toString(ProcessHandle.current().pid()));
    private static final TopicPartition CHANGELOG = new TopicPartition("bench-changelog", 0);

    public enum Engine {
        TIDEMARK,
        ROCKSDB
    }

    public enum Mode {
        /** Kafka's interval is 30 s. This one falls inside the measurement. */
        AT_LEAST_ONCE(Duration.ofSeconds(5)),
        /** Kafka never commits the store of a running task. */
        EXACTLY_ONCE(Duration.ofDays(1)),
        TRANSACTIONAL(Duration.ofMillis(100));

        private final long commitNanos;

        Mode(Duration commitInterval) {
            commitNanos = commitInterval.toNanos();
        }
    }

    @Param
    public Engine engine;

    @Param
    public Mode mode;

    @Param("5000000")
    public int keys;

    final SplittableRandom random = new SplittableRandom(1);
    private InternalMockProcessorContext<?, ?> context;
    private StateStore store;
    private long offset;
    private long committedNanos;

    <S extends StateStore> S open(StoreBuilder<S> builder) throws IOException {
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "bench");
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "unused:0");
        if (mode != Mode.AT_LEAST_ONCE) {
            config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
            config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, mode == Mode.TRANSACTIONAL);
        }
        File directory = Files.createDirectories(DATA).toFile();
        context = new InternalMockProcessorContext<>(directory, new StreamsConfig(config));
        S built = builder.withLoggingDisabled().withCachingDisabled().build();
        built.init(context, built);
        store = built;
        committedNanos = System.nanoTime();
        return built;
    }

    /** Moves on to the next input record, and commits first if that is due. */
    void nextRecord() {
        if (++offset % 16 == 0 && System.nanoTime() - committedNanos >= mode.commitNanos) {
            store.commit(Map.of(CHANGELOG, offset));
            committedNanos = System.nanoTime();
        }
        context.setRecordContext(new ProcessorRecordContext(offset, offset, 0, "input", new RecordHeaders()));
    }

    /** Sixteen characters, in no order. */
    static String key(int number) {
        return HexFormat.of().toHexDigits(number * 0x9E37_79B9_7F4A_7C15L);
    }

    @TearDown
    public void close() throws IOException {
        store.close();
        Utils.delete(DATA.toFile());
    }
}
