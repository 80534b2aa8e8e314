package dev.tidemark.bench;

import dev.tidemark.bench.harness.Figures;
import dev.tidemark.bench.harness.Loading;
import dev.tidemark.bench.records.RecordStore;
import dev.tidemark.bench.records.YcsbClient;
import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;

/** YCSB's load phase. */
public class YcsbLoads extends Loading {
    @Benchmark
    public void ycsbLoad() throws Exception {
        loadAll();
    }

    @Override
    protected void loadInto(Path folder, long size) throws Exception {
        try (RecordStore records = RecordStore.open(StoreKind.named(store), folder)) {
            YcsbClient.load(records, size);
            records.settle();
        }
    }

    @Override
    protected void recordDisk(double bytes) {
        Figures.record("diskPerRow", bytes / (double) YcsbClient.records(rows), "B");
    }
}
