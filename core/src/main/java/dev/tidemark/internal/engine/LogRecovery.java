package dev.tidemark.internal.engine;

import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.log.LogReader;
import dev.tidemark.internal.page.Purpose;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import java.util.List;

/** Brings a store that has just been opened to its last commit. */
record LogRecovery(StoreState store, Flusher flusher) {
    /**
     * Ends with a flush, so that nothing is shown that a second crash could take back, the logs have new salts, and the
     * header is in this release's format.
     */
    void run() {
        List<LogReader> logs = store.logs.recover();
        store.directory.discardNewData();
        store.data().reaffirmHeader();
        if (logs.isEmpty()) {
            flusher.flush();
        } else {
            Telemetry.recovery(
                    store.directory.name(),
                    logs.stream().mapToInt(LogReader::records).sum(),
                    () -> replay(logs));
        }
    }

    private void replay(List<LogReader> logs) {
        DataFile data = store.data();
        Draft draft = data.begin();
        data.writer.setPurpose(Purpose.RECOVERING);
        logs.forEach(log -> log.forEach(record -> CommitRecord.replay(record, draft)));
        store.counters.pagesRead().add(data.writer.takePagesRead());
        flusher.commit(draft, 0);
    }
}
