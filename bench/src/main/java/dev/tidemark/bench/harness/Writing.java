package dev.tidemark.bench.harness;

import java.util.Optional;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.util.SampleBuffer;

/**
 * A benchmark that commits for one long window, so that it includes the flushes and compactions that it causes. It
 * records the tail of its commits' times, and the bytes that each operation sends to the device.
 */
@Warmup(iterations = 1, time = 2)
@Measurement(iterations = 1, time = 6)
public abstract class Writing extends Sized {
    private SampleBuffer commitNanos = new SampleBuffer();
    private long longestNanos;
    private long operations;
    private Optional<WriteCounters> writesAtStart = Optional.empty();

    /** Makes the store's earlier writes survive a power cut. */
    protected abstract void sync() throws Exception;

    /** Notes a commit that has just returned, and the operations that it completed. */
    protected final void committed(long startNanos, int completed) {
        long nanos = System.nanoTime() - startNanos;
        commitNanos.add(nanos);
        longestNanos = Math.max(longestNanos, nanos);
        operations += completed;
    }

    /** Linux counts a page when it becomes dirty, so one that was dirty already would be written for nothing. */
    @Setup(Level.Iteration)
    public void startWindow() throws Exception {
        sync();
        commitNanos = new SampleBuffer();
        longestNanos = 0;
        operations = 0;
        writesAtStart = WriteCounters.read();
    }

    @TearDown(Level.Iteration)
    public void endWindow() throws Exception {
        sync();
        Figures.record("commitTail", commitNanos.getStatistics(1e-3).getPercentile(99.9), "us/op");
        Figures.record("longestCommit", longestNanos / 1e3, "us/op");
        if (writesAtStart.isPresent()) {
            long bytes = WriteCounters.read().orElseThrow().deviceBytesSince(writesAtStart.get());
            // It varies with the timing of flushes, and the gate would take "B/op" for an exact count.
            Figures.record("deviceBytes", (double) bytes / operations, "B");
        }
    }
}
