package dev.tidemark.internal.engine;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.StoreFullException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.log.LogPlan;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import java.util.function.Consumer;

/** Makes the data file durable, so that the log can start again and the pages that the last header held are free. */
final class Flusher {
    private final StoreState store;
    private final FlushPolicy policy;
    private final Throttle throttle = new Throttle();

    Flusher(StoreState store) {
        this.store = store;
        policy = new FlushPolicy(store.tuning, store.directory);
    }

    /** Between transactions: frees what can be, and starts a flush or lets one catch up. */
    void keepUp() {
        boolean isFlushing = store.isFlushing();
        store.sweep();
        if (isFlushing) {
            yieldToFlush();
        }
        FlushPolicy.Due due = store.isFlushing() ? FlushPolicy.Due.NO : due();
        try {
            if (due == FlushPolicy.Due.NOW) {
                flush();
                store.sweep();
            } else if (due == FlushPolicy.Due.BESIDE_THE_WRITER) {
                withDraft(this::start);
            }
        } catch (StoreFullException noRoomForManifest) {
            // The transaction may still fit, and says so itself if it does not.
            store.noteDiskFull();
        }
    }

    private FlushPolicy.Due due() {
        return store.room.needsHeldPages(store.data()) ? FlushPolicy.Due.NOW : policy.due(store.data(), store.logs);
    }

    /** The last eighth of the log is kept for the record that is about to be written. */
    private void yieldToFlush() {
        int roomBytes = store.logs.roomBytes() / 8 * 7;
        DataFile data = store.data();
        if (store.logs.usedBytes() >= roomBytes || data.space.isDiskFull() || store.room.needsHeldPages(data)) {
            store.finishFlush();
            store.sweep();
        } else {
            long nanos = throttle.pauseNanos(store.logs.usedBytes(), roomBytes);
            if (nanos > 0) {
                store.tuning.background().pause(nanos);
            }
        }
    }

    /** Buffers stay in memory, and the flush copies them. The few cached pages of main trees are written back here. */
    private void start(Draft draft) {
        DataFile data = store.data();
        draft.writeBack(false);
        Catalog catalog = store.finish(draft);
        if (data.space.sparePages() < 0) {
            commit(draft, 0);
            return;
        }
        DataFile.Staged staged = data.stage(catalog);
        Version version = store.addVersion(catalog);
        data.startFlush(version, staged);
        Flush flush = new Flush(store, version, staged, logBytesAfter(0));
        store.logs.switchOver();
        store.gate.logged(version);
        store.startFlush(flush);
    }

    private int logBytesAfter(int unloggedBytes) {
        return policy.logBytesAfter(store.data(), store.logs, unloggedBytes);
    }

    /** Commits a draft by a flush that writers wait for. The log had no room for {@code unloggedBytes}. */
    void commit(Draft draft, int unloggedBytes) {
        commitWithLogsOf(draft, logBytesAfter(unloggedBytes));
    }

    /** Commits a draft, and leaves the files as a clean close does. */
    void commitAndDropLogs(Draft draft) {
        commitWithLogsOf(draft, 0);
    }

    /** For a log that is lost. Memory still has every commit, so this saves them as a close would, and stops writes. */
    OutcomeUnknownException saveAndStop(LostFileException lost) {
        store.health.requireHealthy();
        flush(0);
        return store.health.stopWrites(lost);
    }

    /** A capacity of 0 marks a clean close, which also gives back the ids that were reserved. */
    private void commitWithLogsOf(Draft draft, int wantedLogBytes) {
        store.finishFlush();
        DataFile data = store.data();
        draft.writeBack(true);
        Catalog catalog = store.finish(draft);
        // Syncing the data file can take seconds, and buffered commits must not stay unsynced that long.
        store.gate.awaitDurable(store.gate.newest().commit);
        DataFile.Staged staged = data.stage(catalog);
        LogPlan logs =
                wantedLogBytes == 0 ? LogPlan.NONE : store.logs.planRestart(wantedLogBytes, store.tuning.random());
        long nextId = store.ids.last() + 1;
        long idLimit = wantedLogBytes == 0 ? nextId : store.tuning.idLimitFrom(nextId);
        Header header = staged.headerAfter(data.header(), idLimit, logs);
        Runnable report = Telemetry.startFlush(store.directory.name(), store.logs.usedBytes());
        store.gate.makeDurable(() -> {
            store.logs.syncGrowth(logs);
            Version version = store.addVersion(catalog);
            data.startFlush(version, staged);
            data.sync();
            data.writeHeader(header);
            data.endFlush(version, staged, header);
            store.logs.restart(logs);
            store.ids.setReservation(idLimit);
            return version;
        });
        store.counters.flushes().increment();
        report.run();
    }

    /** Writers wait for it. */
    void flush() {
        flush(logBytesAfter(0));
    }

    private void flush(int wantedLogBytes) {
        withDraft(draft -> {
            store.probeForSpace();
            commitWithLogsOf(draft, wantedLogBytes);
        });
    }

    private void withDraft(Consumer<Draft> work) {
        Draft draft = store.data().begin();
        try {
            store.health.stopOnError(() -> work.accept(draft));
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, store::rollBack);
        }
    }

    /** Makes every commit durable, and leaves nothing for the next opening to recover. */
    void flushForClose() {
        CommitGate gate = store.gate;
        if (!store.health.hasFailed()) {
            try {
                // First, since the timer has stopped and a running flush may take seconds.
                gate.awaitDurable(gate.newest().commit);
                store.finishFlush();
                store.sweep();
                flush(0);
                store.data().trimOnClose();
            } catch (StoreFullException noRoomForManifest) {
                // The next opening finds every commit in the logs.
            } catch (RuntimeException failure) {
                throw Cleanup.after(failure, () -> gate.awaitDurable(gate.newest().commit));
            }
        }
        // Throws if a buffered commit was acknowledged and may now be lost.
        gate.awaitDurable(gate.visible().commit);
        store.health.requireFilesKept();
    }
}
