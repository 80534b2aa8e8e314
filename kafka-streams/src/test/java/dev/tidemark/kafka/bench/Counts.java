package dev.tidemark.kafka.bench;

import dev.tidemark.kafka.TidemarkStores;
import java.io.IOException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** What {@code groupByKey().count()} does to its store for a record with a random key. */
public class Counts extends Task {
    private TimestampedKeyValueStore<String, Long> counts;

    @Setup
    public void load() throws IOException {
        counts = open(Stores.timestampedKeyValueStoreBuilder(
                engine == Engine.TIDEMARK
                        ? TidemarkStores.timestampedKeyValueStore("counts")
                        : Stores.persistentTimestampedKeyValueStore("counts"),
                Serdes.String(),
                Serdes.Long()));
        for (int number = 0; number < keys; number++) {
            nextRecord();
            counts.put(key(number), ValueAndTimestamp.make(1L, 0));
        }
    }

    @Benchmark
    public void count() {
        nextRecord();
        String key = key(random.nextInt(keys));
        ValueAndTimestamp<Long> old = counts.get(key);
        counts.put(key, ValueAndTimestamp.make(old.value() + 1, old.timestamp() + 1));
    }
}
