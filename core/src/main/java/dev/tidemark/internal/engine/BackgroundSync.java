package dev.tidemark.internal.engine;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.internal.file.Uninterruptible;
import java.util.concurrent.locks.LockSupport;

/** The thread that keeps a buffered store's unsynced commits less than a second old. */
final class BackgroundSync implements AutoCloseable {
    private static final long PERIOD_NANOS = 500_000_000;

    private final Thread thread;
    private volatile boolean isStopping;

    BackgroundSync(CommitGate gate, Health health) {
        thread = new Thread(() -> run(gate, health), "tidemark-sync");
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    private void run(CommitGate gate, Health health) {
        try {
            while (!isStopping) {
                gate.awaitDurable(gate.newest().commit);
                Thread.interrupted(); // Only close stops this thread, and a set flag would make it spin.
                LockSupport.parkNanos(PERIOD_NANOS);
            }
        } catch (OutcomeUnknownException failed) {
            // The gate has logged it, and tells the next writer.
        } catch (Error failure) {
            throw health.stopWrites(failure);
        }
    }

    @Override
    public void close() {
        isStopping = true;
        LockSupport.unpark(thread);
        Uninterruptible.join(thread);
    }
}
