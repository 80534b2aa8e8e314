package dev.tidemark.bench;

import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.bench.harness.Scratch;
import dev.tidemark.bench.harness.Sized;
import dev.tidemark.bench.records.RecordStore;
import dev.tidemark.bench.records.YcsbClient;
import dev.tidemark.bench.stores.StoreKind;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One operation of one of YCSB's core workloads, on a private, warm copy of what its load phase leaves. */
@Warmup(iterations = 1, time = 3)
@Measurement(iterations = 1, time = 6)
public class Ycsb extends Sized {
    /** Those of one client thread: enough to hide its start, and few enough to end near the end of the window. */
    private static final int OPERATIONS = 1_000;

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
    @OperationsPerInvocation(OPERATIONS)
    public void ycsb() {
        client.operate(OPERATIONS);
    }

    @TearDown
    public void close() {
        records.close();
        copy.close();
    }
}
