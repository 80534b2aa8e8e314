package dev.tidemark.internal.engine;

import dev.tidemark.internal.log.LogPlan;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.PackedCopy;
import dev.tidemark.internal.version.Version;

/** Replaces the data file by a tight copy. The old file and its logs stay whole until the new file's name is durable. */
record Compaction(StoreState store, Flusher flusher) {
    void run() {
        store.finishFlush();
        store.health.requireHealthy();
        DataFile old = store.data();
        Version newest = old.versions.newest();
        new PackedCopy(
                        newest.catalog,
                        old.pages::reread,
                        newest.deltas,
                        newest.generation,
                        old.header().storeId(),
                        store.ids.last() + 1)
                .writeTo(store.directory, store.tuning);
        store.commits.makeDurable(() -> install(newest.commit + 1));
        store.sweep();
        flusher.flush();
    }

    private Version install(long commit) {

        DataFile compacted = DataFile.load(
                store.directory.replaceData(), store.tuning, store.counters, commit, store.directory::usableBytes);
        store.replaceData(compacted);
        store.logs.adopt(LogPlan.NONE);
        store.ids.setReservation(compacted.header().idReservation());
        return compacted.versions.newest();
    }
}
