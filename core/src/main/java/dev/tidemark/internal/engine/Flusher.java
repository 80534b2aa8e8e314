package dev.tidemark.internal.engine;

import dev.tidemark.StoreFullException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.log.Log;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import java.util.function.Supplier;

/** Makes the data file durable, so that the log can start again and the pages that the last header held are free. */
final class Flusher {
    private final Workspace store;
    private final FlushPolicy policy;

    Flusher(Workspace store) {
        this.store = store;
        policy = new FlushPolicy(store.tuning, store.directory);
    }

    boolean isFlushNear() {
        return policy.isFlushNear(store.data(), store.log);
    }

    /** Commits a draft without the log, which had no room for {@code unloggedBytes}. */
    void commit(Draft draft, int unloggedBytes) {
        commitWithLogOf(draft, policy.logCapacityAfter(store.log, unloggedBytes));
    }

    /** Commits a draft, and leaves the files as a clean close does. */
    void commitAndDropLog(Draft draft) {
        commitWithLogOf(draft, 0);
    }

    /** A capacity of 0 marks a clean close, which also gives back the ids that were reserved. */
    private void commitWithLogOf(Draft draft, int wantedLogBytes) {
        DataFile data = store.data();
        Log log = store.log;
        draft.writeBack();
        Catalog catalog = store.finish(draft);
        // Syncing the data file can take seconds, and buffered commits must not stay unsynced that long.
        store.gate.awaitDurable(store.gate.newest().commit);
        DataFile.StagedManifest manifest = data.stageManifest(catalog);
        int logBytes = wantedLogBytes > log.capacityBytes() ? log.prepare(wantedLogBytes) : wantedLogBytes;
        long nextId = store.ids.last() + 1;
        long idLimit = wantedLogBytes == 0 ? nextId : store.tuning.idLimitFrom(nextId);
        long salt = store.tuning.random().getAsLong();
        Supplier<Version> flush = () -> {
            if (logBytes > log.capacityBytes()) {
                log.syncThrough(log.end());
            }
            Version version = store.addVersion(catalog);
            data.makeDurable(version, manifest, idLimit, salt, logBytes);
            log.restart(salt, logBytes);
            store.ids.setReservation(idLimit);
            return version;
        };
        Telemetry.flush(store.directory.name(), log.usedBytes(), () -> store.gate.makeDurable(flush));
        store.counters.flushes().increment();
    }

    void flush() {
        flush(policy.logCapacityAfter(store.log, 0));
    }

    private void flush(int wantedLogBytes) {
        Draft draft = store.data().begin();
        try {
            store.health.stopOnError(() -> {
                policy.probeForSpace(store.data());
                commitWithLogOf(draft, wantedLogBytes);
            });
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, store::rollBack);
        }
    }

    /** Between transactions. */
    void reclaimSpace() {
        store.sweep();
        if (policy.shouldReclaim(store.data())) {
            try {
                flush();
                store.sweep();
            } catch (StoreFullException noRoomForManifest) {
                // The transaction may still fit, and says so itself if it does not.
                store.noteDiskFull();
            }
        }
    }

    /** Makes every commit durable, and leaves nothing for the next opening to recover. */
    void flushForClose() {
        CommitGate gate = store.gate;
        if (!store.health.hasFailed()) {
            try {
                store.sweep();
                flush(0);
                store.data().pages.expectNoMoreWrites();
                store.data().trim();
            } catch (StoreFullException noRoomForManifest) {
                gate.awaitDurable(gate.newest().commit);
            } catch (RuntimeException failure) {
                throw Cleanup.after(failure, () -> gate.awaitDurable(gate.newest().commit));
            }
        }
        // Throws if a buffered commit was acknowledged and may now be lost.
        gate.awaitDurable(gate.visible().commit);
    }
}
