package dev.tidemark.bench;

import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.bench.harness.Scratch;
import dev.tidemark.bench.harness.Sized;
import dev.tidemark.bench.records.RecordStore;
import dev.tidemark.bench.records.YcsbClient;
import dev.tidemark.bench.stores.StoreKind;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One operation of one of YCSB's core workloads, on a private, warm copy of what its load phase leaves. */
@Warmup(iterations = 1, time = 3)
@Measurement(iterations = 1, time = 6)
public class Ycsb extends Sized {
    @Param
    public YcsbClient.Mix workload;

    private Scratch copy;
    private RecordStore records;
    private YcsbClient client;

    @Setup
    public void open() throws Exception {
        StoreKind kind = StoreKind.named(store);
        copy = new DataSet(kind, DataSet.Shape.RECORDS, rows).copy();
        records = RecordStore.open(kind, copy.path());
        records.warm();
        client = new YcsbClient(records, workload, rows);
    }

    @Benchmark
    public boolean ycsb() {
        return client.operate();
    }

    @TearDown
    public void close() {
        records.close();
        copy.close();
    }
}
