package dev.tidemark.bench.harness;

import dev.tidemark.bench.stores.Direction;
import dev.tidemark.bench.stores.PageRead;
import dev.tidemark.bench.stores.Reader;
import dev.tidemark.bench.stores.StoreKind;
import dev.tidemark.bench.stores.Use;
import dev.tidemark.fixtures.Timers;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A benchmark that reads pages of 50 from the latest commit, while another thread commits random puts by tens. */
public abstract class BesideWriter extends Sized {
    private static final int LIMIT = 50;
    private static final int ROWS_PER_COMMIT = 10;

    private final AtomicLong rowsWritten = new AtomicLong();
    private OpenStore opened;
    private Reader reader;
    private FutureTask<Void> writer;
    private volatile boolean stopping;
    private long iterationStartNanos;

    /** From the start of one commit to the start of the next. Zero lets the writer run at full speed. */
    protected abstract long commitIntervalNanos();

    @Setup
    public void open() throws Exception {
        opened = new DataSet(StoreKind.named(store), DataSet.Shape.TIMERS, rows).openWarmCopy(Use.SHARED);
        reader = opened.adapter().reader();
        // SQLite's reader has a connection and a mapping of its own.
        reader.warm();
        reader.release();
        writer = new FutureTask<>(() -> {
            write();
            return null;
        });
        new Thread(writer, "writer").start();
    }

    private void write() throws Exception {
        opened.adapter().enterThread();
        RandomPuts puts = new RandomPuts(opened.adapter(), rows);
        while (!stopping) {
            long nextNanos = System.nanoTime() + commitIntervalNanos();
            puts.commit(ROWS_PER_COMMIT);
            rowsWritten.addAndGet(ROWS_PER_COMMIT);
            LockSupport.parkNanos(nextNanos - System.nanoTime());
        }
    }

    @Setup(Level.Iteration)
    public void startCounting() {
        rowsWritten.set(0);
        iterationStartNanos = System.nanoTime();
    }

    protected final PageRead readPage() throws Exception {
        PageRead page = reader.page(Timers.time(random.nextLong(rows - LIMIT)), Direction.FORWARD, LIMIT);
        reader.release();
        return page;
    }

    /** A writer that cannot keep the pace disturbs its reader less, so its pace is part of the result. */
    @TearDown(Level.Iteration)
    public void recordPace() {
        Figures.record("writerPace", rowsWritten.get() * 1e9 / (System.nanoTime() - iterationStartNanos), "rows/s");
    }

    @TearDown
    public void close() throws Exception {
        stopping = true;
        writer.get();
        reader.close();
        opened.close();
    }
}
