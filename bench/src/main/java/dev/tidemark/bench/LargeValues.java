package dev.tidemark.bench;

import dev.tidemark.bench.harness.Figures;
import dev.tidemark.bench.harness.Loading;
import dev.tidemark.bench.records.RecordStore;
import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Loads a hundredth as many large values as {@code rows}, in key order. The result that matters is their disk. */
public class LargeValues extends Loading {
    private static final int ROWS_PER_VALUE = 100;
    private static final int COMMIT_VALUES = 1_000;
    /** Keys of ten digits sort as their numbers do. */
    private static final long FIRST_KEY = 1_000_000_000;

    /** One size, or the ends of a range that sizes are drawn from evenly. */
    @Param({"2100", "4200", "2048-8192"})
    public String valueBytes;

    private long loadedBytes;

    @Benchmark
    public void loadLarge() throws Exception {
        loadAll();
    }

    @Override
    protected void loadInto(Path folder, long size) throws Exception {
        int[] ends =
                Stream.of(valueBytes.split("-", -1)).mapToInt(Integer::parseInt).toArray();
        long values = size / ROWS_PER_VALUE;
        loadedBytes = 0;
        try (RecordStore records = RecordStore.open(StoreKind.named(store), folder)) {
            for (long next = 0; next < values; ) {
                List<Map.Entry<String, byte[]>> commit = new ArrayList<>();
                for (; next < values && commit.size() < COMMIT_VALUES; next++) {
                    byte[] value = new byte[random.nextInt(ends[0], ends[ends.length - 1] + 1)];
                    random.nextBytes(value);
                    loadedBytes += value.length;
                    commit.add(Map.entry(Long.toString(FIRST_KEY + next), value));
                }
                records.append(commit);
            }
            records.settle();
        }
    }

    @Override
    protected void recordDisk(double bytes) {
        Figures.record("diskPerByte", bytes / (double) loadedBytes, "B/B");
    }
}
