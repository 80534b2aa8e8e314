package dev.tidemark.internal.file;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.telemetry.Telemetry;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Makes one file's fsyncs, which are counted, timed, and safe to ask for from several threads. The OS tells only one caller of a
 * failed write, so syncs take turns, and after one has failed they all do.
 */
public final class Fsyncs {
    private final DiskFile file;
    private final LongAdder syncs;
    private final ReentrantLock turn = new ReentrantLock();
    private @Nullable Throwable failure;

    public Fsyncs(DiskFile file, LongAdder syncs) {
        this.file = file;
        this.syncs = syncs;
    }

    public void sync() {
        syncUncounted();
        syncs.increment();
    }

    /** For a sync that no commit or flush waits for. */
    public void syncUncounted() {
        turn.lock();
        try {
            if (failure != null) {
                throw new TidemarkException("An earlier sync of " + file.name() + " failed: " + failure, failure);
            }
            Telemetry.sync(file.name(), file::sync);
        } catch (RuntimeException | Error thrown) {
            failure = Objects.requireNonNullElse(failure, thrown);
            throw thrown;
        } finally {
            turn.unlock();
        }
    }
}
