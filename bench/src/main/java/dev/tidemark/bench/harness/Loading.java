package dev.tidemark.bench.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A benchmark that creates a store, fills it, syncs it and closes it, once. A small load comes first, so that loading
 * classes and native libraries is not part of the score.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public abstract class Loading extends Sized {
    private static final long REHEARSAL_ROWS = 200_000;

    private Scratch scratch;

    protected abstract void loadInto(Path folder, long size) throws Exception;

    /** Records what the lengths of the closed store's files come to. */
    protected abstract void recordDisk(double bytes);

    @Setup
    public void warmJit() throws Exception {
        try (Scratch small = new Scratch()) {
            loadInto(small.path(), Math.min(rows, REHEARSAL_ROWS));
        }
    }

    @Setup(Level.Iteration)
    public void open() throws IOException {
        scratch = new Scratch();
    }

    protected final void loadAll() throws Exception {
        loadInto(scratch.path(), rows);
    }

    @TearDown(Level.Iteration)
    public void close() {
        recordDisk((double) Meters.diskBytes(scratch.path()));
        scratch.close();
    }
}
