package dev.tidemark.bench;

import dev.tidemark.bench.harness.Churn;
import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.bench.harness.Figures;
import dev.tidemark.bench.harness.Meters;
import dev.tidemark.bench.harness.Scratch;
import dev.tidemark.bench.harness.Writing;
import dev.tidemark.bench.queues.DueQueue;
import dev.tidemark.bench.stores.StoreKind;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * A queue of timers with UUID identities that keeps its size: one commit fires the earliest 50, and another schedules
 * 50 new ones. The score is for one timer, scheduled and fired.
 */
public class TimerChurn extends Writing {
    /** Rare enough to cost nothing, and often enough to see the files just before a compaction. */
    private static final int TICKS_PER_SIZING = 256;

    private Scratch copy;
    private DueQueue queue;
    private Churn churn;
    private long ticks;
    private long largestBytes;

    @Setup
    public void open() throws Exception {
        StoreKind kind = StoreKind.named(store);
        copy = new DataSet(kind, DataSet.Shape.QUEUE, rows).copy();
        queue = DueQueue.open(kind, copy.path());
        queue.warm();
        churn = new Churn(queue, random);
    }

    @Benchmark
    @OperationsPerInvocation(Churn.TIMERS)
    public long timer() throws Exception {
        long startNanos = System.nanoTime();
        long digest = churn.fire();
        committed(startNanos, 0);
        startNanos = System.nanoTime();
        churn.schedule();
        committed(startNanos, Churn.TIMERS);
        if (++ticks % TICKS_PER_SIZING == 0) {
            largestBytes = Math.max(largestBytes, queue.fileBytes());
        }
        return digest;
    }

    @Override
    protected void sync() throws Exception {
        queue.settle();
    }

    @TearDown
    public void close() throws Exception {
        Figures.record("fileBytes", (double) Math.max(largestBytes, queue.fileBytes()), "B");
        try (Scratch compacted = new Scratch()) {
            queue.compactInto(compacted.path());
            Figures.record("compactedBytes", (double) Meters.diskBytes(compacted.path()), "B");
        }
        queue.close();
        copy.close();
    }
}
