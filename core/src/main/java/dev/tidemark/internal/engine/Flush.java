package dev.tidemark.internal.engine;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.internal.log.LogPlan;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The slow part of a flush that runs beside the writer, in steps that any thread may take. The writer has staged it, and
 * goes on in the second log. A failure stops writes, and loses nothing: the old header and both logs are still whole.
 */
final class Flush {
    private enum Step {
        WRITE_IMAGE,
        PREPARE_LOG,
        SYNC_DATA,
        WRITE_FIRST_HEADER,
        WRITE_SECOND_HEADER,
        NONE
    }

    private final StoreState store;
    private final DataFile data;
    private final Version version;
    private final DataFile.Staged staged;
    private final int wantedLogBytes;
    private final long salt;
    private final long idLimit;
    private final Runnable report;
    private final ReentrantLock stepping = new ReentrantLock();
    private Header header;
    private volatile Step next = Step.WRITE_IMAGE;

    /** {@code version} is the newest. It stays pinned until its cached pages are copied. */
    Flush(StoreState store, Version version, DataFile.Staged staged, int wantedLogBytes) {
        this.store = store;
        this.version = version;
        this.staged = staged;
        this.wantedLogBytes = wantedLogBytes;
        data = store.data();
        header = data.header();
        salt = store.tuning.random().getAsLong();
        idLimit = store.tuning.idLimitFrom(version.lastId + 1);
        report = Telemetry.startFlush(store.directory.name(), store.logs.usedBytes());
        version.tryPin();
    }

    /** Returns whether any step is left. */
    boolean step() {
        stepping.lock();
        try {
            next = store.health.hasFailed() ? Step.NONE : take(next);
        } catch (RuntimeException | Error failure) {
            OutcomeUnknownException unused = store.health.stopWrites(failure);
            next = Step.NONE;
        } finally {
            stepping.unlock();
        }
        return !isOver();
    }

    private Step take(Step step) {
        return switch (step) {
            case WRITE_IMAGE -> {
                if (staged.image().writeSome()) {
                    yield Step.WRITE_IMAGE;
                }
                version.unpin();
                yield Step.PREPARE_LOG;
            }
            case PREPARE_LOG -> {
                LogPlan logs = store.logs.planAfterSwitch(wantedLogBytes, salt);
                store.logs.syncGrowth(logs);
                header = staged.headerAfter(header, idLimit, logs);
                yield Step.SYNC_DATA;
            }
            case SYNC_DATA -> {
                data.sync();
                yield Step.WRITE_FIRST_HEADER;
            }
            case WRITE_FIRST_HEADER -> {
                data.writeHeader(0, header);
                yield Step.WRITE_SECOND_HEADER;
            }
            case WRITE_SECOND_HEADER -> {
                data.writeHeader(1, header);
                report.run();
                yield Step.NONE;
            }
            case NONE -> Step.NONE;
        };
    }

    boolean isOver() {
        return next == Step.NONE;
    }

    void finish() {
        while (!isOver()) {
            step();
        }
    }

    /** Waits for a step that is under way, and calls off the rest. */
    void abandon() {
        stepping.lock();
        try {
            next = Step.NONE;
        } finally {
            stepping.unlock();
        }
    }

    /** The writer calls this once every step has succeeded. */
    void windUp() {
        data.endFlush(version, staged, header);
        store.logs.endSwitch(header.logs());
        store.ids.setReservation(idLimit);
        store.counters.flushes().increment();
    }
}
