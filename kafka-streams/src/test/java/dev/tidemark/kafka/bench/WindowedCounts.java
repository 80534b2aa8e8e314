package dev.tidemark.kafka.bench;

import dev.tidemark.kafka.TidemarkStores;
import java.io.IOException;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedWindowStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/**
 * A count in tumbling windows of a minute, kept for four. A window gets a fourth as many records as there are keys, so
 * about as many rows as keys are live, and a segment expires with every second window.
 */
public class WindowedCounts extends Task {
    private static final Duration SIZE = Duration.ofMinutes(1);
    private static final Duration RETENTION = SIZE.multipliedBy(4);
    private static final long SIZE_MS = SIZE.toMillis();
    private static final long START_MS = 1_800_000_000_000L;

    private TimestampedWindowStore<String, Long> counts;
    private long records;

    @Setup
    public void load() throws IOException {
        counts = open(Stores.timestampedWindowStoreBuilder(
                engine == Engine.TIDEMARK
                        ? TidemarkStores.timestampedWindowStore("counts", RETENTION, SIZE, false)
                        : Stores.persistentTimestampedWindowStore("counts", RETENTION, SIZE, false),
                Serdes.String(),
                Serdes.Long()));
        while (records < keys) {
            long time = nextTime();
            counts.put(key(random.nextInt(keys)), ValueAndTimestamp.make(1L, time), time - time % SIZE_MS);
        }
    }

    private long nextTime() {
        nextRecord();
        return START_MS + records++ * RETENTION.toMillis() / keys;
    }

    @Benchmark
    public void windowedCount() {
        long time = nextTime();
        long start = time - time % SIZE_MS;
        String key = key(random.nextInt(keys));
        ValueAndTimestamp<Long> old = counts.fetch(key, start);
        counts.put(key, ValueAndTimestamp.make(old == null ? 1 : old.value() + 1, time), start);
    }
}
