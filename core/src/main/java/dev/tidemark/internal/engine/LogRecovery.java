package dev.tidemark.internal.engine;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.log.LogReader;
import dev.tidemark.internal.page.Purpose;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.Restores;
import dev.tidemark.internal.telemetry.Telemetry;
import java.util.List;
import java.util.Objects;

/** Brings a store that has just been opened to its last commit. */
record LogRecovery(StoreState store, Flusher flusher) {
    /**
     * Ends with a flush, so that nothing is shown that a second crash could take back, the logs have new salts, and the
     * header is in this release's format.
     */
    void run() {
        List<LogReader> logs = store.logs.recover();
        store.directory.discardNewDataIfUnused();
        store.data().reaffirmHeader();
        long skipped = Restores.skipFor(store.data().header(), store.tuning);
        if (skipped > 0) {
            Draft draft = store.data().begin();
            draft.skipEpochs(skipped);
            store.ids.skip(skipped);
            flusher.commit(draft, 0);
        } else if (logs.isEmpty()) {
            flusher.flush();
        } else {
            Telemetry.recovery(
                    store.directory.name(),
                    logs.stream().mapToInt(LogReader::records).sum(),
                    () -> replay(logs));
        }
    }

    /** For a store whose disk is a stand-in, and returns how the real files are used. It makes no log, and says nothing, since the store's writer may well be alive. */
    SpaceUsage runForReading() {
        DataFile data = store.data();
        SpaceUsage stored = store.usage();
        List<LogReader> logs = store.logs.recover();
        Draft draft = data.begin();
        draft.skipMerges();
        apply(logs, draft);
        flusher.commitAndDropLogs(draft);
        // The counter has jumped past ids that the writer will still hand out.
        Catalog catalog = data.versions.newest().catalog;
        long highestId = catalog.indexes().names().stream()
                .mapToLong(name -> catalog.view(
                                data.pages,
                                Objects.requireNonNull(catalog.indexes().get(name)))
                        .highestId())
                .max()
                .orElse(0);
        store.gate.makeDurable(() -> store.addVersion(catalog, highestId));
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

    private void replay(List<LogReader> logs) {
        Draft draft = store.data().begin();
        apply(logs, draft);
        flusher.commit(draft, 0);
    }

    private void apply(List<LogReader> logs, Draft draft) {
        DataFile data = store.data();
        data.writer.setPurpose(Purpose.RECOVERING);
        if (data.header().format() == 1) {
            draft.avoidPieces();
        }
        logs.forEach(log -> log.forEach(record -> CommitRecord.replay(record, draft)));
        store.counters.pagesRead().add(data.writer.takePagesRead());
    }
}
