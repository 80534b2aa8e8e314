package dev.tidemark.kafka.bench;

import dev.tidemark.kafka.TidemarkStores;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;

/** Timers as rows in the order of their times. A poll reads and deletes the first 50, and schedules as many. */
public class TimerPolls extends Task {
    private static final int BATCH = 50;
    private static final long HORIZON_MS = Duration.ofDays(1).toMillis();

    private final Bytes[] due = new Bytes[BATCH];
    private KeyValueStore<Bytes, byte[]> timers;
    private Bytes lastFired;
    private long nowMs = 1_800_000_000_000L;

    @Setup
    public void load() throws IOException {
        timers = open(Stores.keyValueStoreBuilder(
                engine == Engine.TIDEMARK
                        ? TidemarkStores.keyValueStore("timers")
                        : Stores.persistentKeyValueStore("timers"),
                Serdes.Bytes(),
                Serdes.ByteArray()));
        for (int number = 0; number < keys; number++) {
            schedule();
        }
    }

    private void schedule() {
        nextRecord();
        byte[] key = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(nowMs + 1 + random.nextLong(HORIZON_MS))
                .putLong(random.nextLong())
                .array();
        byte[] payload = new byte[32];
        random.nextBytes(payload);
        timers.put(Bytes.wrap(key), payload);
    }

    /** From the start of the store, as a punctuator usually does. */
    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void pollFromStart() {
        poll(null);
    }

    /** From the last timer fired, which spares RocksDB its tombstones. */
    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void pollFromLast() {
        poll(lastFired);
    }

    private void poll(Bytes from) {
        try (KeyValueIterator<Bytes, byte[]> rows = timers.range(from, null)) {
            for (int i = 0; i < BATCH; i++) {
                due[i] = rows.next().key;
            }
        }
        lastFired = due[BATCH - 1];
        nowMs = ByteBuffer.wrap(lastFired.get()).getLong();
        for (Bytes fired : due) {
            timers.put(fired, null);
        }
        for (int i = 0; i < BATCH; i++) {
            schedule();
        }
    }
}
