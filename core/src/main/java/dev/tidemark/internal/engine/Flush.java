package dev.tidemark.internal.engine;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes a staged version the one that a crash returns to. Any thread may take the next step.
 *
 * <ol>
 *   <li>Write the image of the deltas, unless the writer has.
 *   <li>Grow the logs that the new header will name, and fsync them.
 *   <li>Fsync the data file.
 *   <li>Write the first header slot, and fsync.
 *   <li>Write the second, and fsync.
 *   <li>The writer winds up: it lets go of the old header's pages, and of its log.
 * </ol>
 *
 * Until then no page of either version is written again, and the old header's logs stay whole. So a failure, which stops
 * writes, loses nothing.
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

    final Version version;

    private final StoreState store;
    private final DataFile data;
    private final DataFile.Staged staged;
    private final int wantedLogBytes;
    private final long firstSalt;
    private final long secondSalt;
    private final long idLimit;
    private final Runnable report;

    private final ReentrantLock stepping = new ReentrantLock();
    private Header header;
    private volatile Step next = Step.PREPARE_LOG;

    /** Commits the work that was staged. No log at all marks a clean close, which also gives back the reserved ids. */
    Flush(StoreState store, Catalog catalog, DataFile.Staged staged, int wantedLogBytes) {
        this.store = store;
        this.staged = staged;
        this.wantedLogBytes = wantedLogBytes;
        data = store.data();
        header = data.header();
        firstSalt = store.tuning.random().getAsLong();
        secondSalt = store.tuning.random().getAsLong();
        report = Telemetry.startFlush(store.directory.name(), store.logs.usedBytes());
        version = store.addVersion(catalog);
        idLimit = wantedLogBytes == 0 ? version.lastId + 1 : store.tuning.idLimitFrom(version.lastId + 1);
        data.startFlush(version, staged);
    }

    /** For a flush beside the writer. The version stays pinned until its deltas are copied. */
    void startWithImage() {
        version.tryPin();
        next = Step.WRITE_IMAGE;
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
                staged.writeImage().run();
                version.unpin();
                yield Step.PREPARE_LOG;
            }
            case PREPARE_LOG -> {
                header = staged.headerAfter(header, idLimit, store.logs.prepare(wantedLogBytes, firstSalt, secondSalt));
                store.room.forget();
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

    /** Takes the steps that are left on the writer's thread, and winds up. Throws if any step has failed. */
    void finish() {
        while (!isOver()) {
            step();
        }
        store.health.requireHealthy();
        store.health.stopOnError(() -> {
            data.endFlush(version, staged, header);
            store.logs.adopt(header.logs());
            store.ids.setReservation(idLimit);
        });
        store.counters.flushes().increment();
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
}
