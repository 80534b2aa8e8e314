package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.page.Purpose;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import java.nio.ByteBuffer;
import java.util.List;

/** Brings a store that has just been opened to its last commit. */
record Recovery(Workspace store, Flusher flusher) {
    /** Ends with a flush, so that nothing is shown that a second crash could take back, and the log has a new salt. */
    void run() {
        List<ByteBuffer> records = store.log.recover();
        store.directory.discardNewData();
        store.data().reaffirmHeader();
        if (store.log.capacityBytes() == 0) {
            flusher.flush();
        } else {
            Telemetry.recovery(store.directory.name(), records.size(), () -> replay(records));
        }
    }

    private void replay(List<ByteBuffer> records) {
        DataFile data = store.data();
        Draft draft = data.begin();
        data.writer.setPurpose(Purpose.RECOVERING);
        for (int i = 0; i < records.size(); i++) {
            try {
                CommitRecord.replay(records.get(i), draft);
            } catch (IllegalArgumentException malformed) {
                throw new CorruptStoreException(
                        store.log.name() + " is damaged at record " + (i + 1) + ": " + malformed.getMessage(),
                        malformed);
            }
        }
        store.counters.pagesRead().add(data.writer.takePagesRead());
        flusher.commit(draft, 0);
    }
}
