package dev.tidemark.internal.engine;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.log.LogPlan;
import dev.tidemark.internal.log.LogReader;
import dev.tidemark.internal.migration.OldFormats;
import dev.tidemark.internal.page.Purpose;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.Restores;
import dev.tidemark.internal.telemetry.Telemetry;
import java.util.List;

/**
 * Brings a store that has just been opened to its last commit, in one piece of work.
 *
 * <ol>
 *   <li>Make the newest header durable in both slots, so that no page of an older one matters.
 *   <li>Take over the deltas in its image, and anything that an earlier format left.
 *   <li>Replay the logs. Each write goes the way that it went and each fold is repeated, so it all fits where it did.
 *   <li>Flush, so that nothing is shown that a second crash could take back, the logs have new salts, and the header is in
 *       this release's format.
 * </ol>
 */
record LogRecovery(StoreState store, Flusher flusher) {
    void run() {
        DataFile data = store.data();
        List<LogReader> logs = store.logs.recover();
        store.directory.discardNewDataIfUnused();
        data.reaffirmHeader();
        Draft draft = data.beginRecovery(true);
        if (logs.isEmpty()) {
            flush(replay(logs, draft, () -> {}));
        } else {
            Telemetry.recovery(
                    store.directory.name(),
                    logs.stream().mapToInt(LogReader::records).sum(),
                    () -> flush(replay(logs, draft, () -> {})));
        }
    }

    private void flush(Draft draft) {
        DataFile data = store.data();
        // The flush lets go of the old image, so what memory had no room for must be folded, or loaded after all.
        if (data.deltas.hasAnyInFile() && store.directory.usableBytes() / 2 > data.pages.lengthBytes()) {
            draft.foldAll();
        } else {
            data.deltas.loadAll();
        }
        long skipped = Restores.skipFor(data.header(), store.tuning);
        if (skipped > 0) {
            draft.skipEpochs(skipped);
            store.ids.skip(skipped);
        }
        flusher.commit(draft, 0);
    }

    /**
     * For a store whose disk is a stand-in, and returns how the real files are used. It reads the image where it lies, folds
     * only full deltas, and says nothing, since the store's writer may well be alive.
     */
    SpaceUsage runForReading(Runnable beforeEachRecord) {
        DataFile data = store.data();
        SpaceUsage stored = store.usage();
        List<LogReader> logs = store.logs.recover();

        data.deltas.liftMemoryLimit();
        Draft draft = data.beginRecovery(false);
        draft.ignoreRoutesAndFolds();
        Catalog catalog = replay(logs, draft, beforeEachRecord).finish();
        store.logs.adopt(LogPlan.NONE);

        // The counter has jumped past ids that the writer will still hand out.
        long highestId = catalog.indexes().names().stream()
                .mapToLong(name -> draft.index(name).view().tally().maxId)
                .max()
                .orElse(0);
        store.commits.makeDurable(() -> store.addVersion(catalog, highestId));
        store.sweep();
        store.counters.reset();

        long usedBytes = Math.min(stored.dataFileBytes(), store.usage().usedBytes());
        long logBytes = logs.stream().mapToLong(LogReader::recordBytes).sum();
        return new SpaceUsage(
                stored.dataFileBytes(),
                usedBytes,
                stored.dataFileBytes() - usedBytes,
                0,
                logBytes,
                stored.logFileBytes());
    }

    private Draft replay(List<LogReader> logs, Draft draft, Runnable beforeEachRecord) {
        DataFile data = store.data();
        data.writer.setPurpose(Purpose.RECOVERING);
        OldFormats.upgrade(data.header().format(), data.opened, draft);
        logs.forEach(log -> log.forEach(record -> {
            beforeEachRecord.run();
            CommitRecord.replay(record, draft, OldFormats::replay);
        }));
        store.counters.pagesRead().add(data.writer.takePagesRead());
        return draft;
    }
}
