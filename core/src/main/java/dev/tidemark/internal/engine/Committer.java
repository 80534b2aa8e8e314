package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.StoreFullException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.telemetry.Telemetry;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions and commits them. The caller holds the writer's lock.
 *
 * <p>A commit first writes its pages to free places, where a failure harms nothing and rolls back. Then it either
 * appends a log record or flushes. A failure from there on leaves the outcome unknown, and stops all writes.
 */
final class Committer {
    private final Workspace store;
    private final Flusher flusher;
    private final CommitRecord record;

    Committer(Workspace store, Flusher flusher) {
        this.store = store;
        this.flusher = flusher;
        record = new CommitRecord(store.tuning.maxRecordBytes());
    }

    void enableEarlySync() {
        if (store.tuning.syncsInBackground()) {
            DataFile file = store.data();
            file.writer.afterEachWriteOut(() -> {
                if (record.isAbandoned() || flusher.isFlushNear()) {
                    file.earlySync.startIfWorthwhile(file.space.occupiedPages(), store.health::stopWrites);
                }
            });
        }
    }

    /** Runs and commits a transaction, which is then the gate's newest version unless it changed nothing. */
    <T extends @Nullable Object> T write(Function<WriteTransaction, T> body) {
        store.health.requireHealthy();
        flusher.reclaimSpace();
        record.clear();
        DataFile data = store.data();
        Draft draft = data.begin();
        WriteTransaction transaction =
                new WriteTransaction(draft, record, store.ids, data.pages, store.tuning.random(), store.health);
        boolean isDiskFull = false;
        try {
            T result = body.apply(transaction);
            transaction.requireUsable();
            if (!record.isEmpty()) {
                store.health.stopOnError(() -> commit(draft));
                if (draft.leavesDeepTree() && !data.space.isDiskFull()) {
                    rebuildDeepTrees();
                }
            }
            return result;
        } catch (StoreFullException full) {
            isDiskFull = true;
            throw full;
        } catch (CorruptStoreException damage) {
            // Pages that another writer has reused look like damage.
            store.directory.requireInPlace();
            throw damage;
        } finally {
            transaction.end();
            store.rollBack();
            if (isDiskFull) {
                store.noteDiskFull();
            }
            store.counters.pagesRead().add(data.writer.takePagesRead());
        }
    }

    /**
     * A logged commit counts on room for a later flush, and for its own replay. A full disk with a short reserve may
     * have none, so there the commit flushes now, or rolls back.
     */
    private void commit(Draft draft) {
        DataFile data = store.data();
        if (record.isAbandoned()) {
            // Now, or the reserve would first grow by the pages that they claim.
            draft.writeBack();
        }
        Catalog catalog = store.finish(draft);
        store.health.requireHealthy();
        if (data.space.sparePages() < 0
                && Manifest.maxPages(catalog, 0) > Manifest.maxPages(data.versions.newest().catalog, 0)) {
            throw new StoreFullException("No space left for more names in " + store.directory.name());
        }
        if (record.isAbandoned()
                || !store.log.fits(record.size())
                || data.space.sparePages() < 0
                || !data.space.fitsWithoutCache()) {
            flusher.commit(draft, record.isAbandoned() ? 0 : record.size());
        } else {
            append(draft, catalog);
        }
        store.counters.commits().increment();
    }

    private void append(Draft draft, Catalog catalog) {
        try {
            store.counters.logBytesWritten().add(store.log.append(record.payload()));
            store.gate.logged(store.addVersion(catalog));
        } catch (LostFileException lost) {
            // Memory still has every commit. Save them as a close would, which needs no log.
            flusher.commitAndDropLog(draft);
            throw store.health.stopWrites(lost);
        } catch (RuntimeException | Error failure) {
            throw store.health.fail(failure);
        }
    }

    /** A commit of its own, so that the delete which made it necessary needs no room. It can wait for a later one. */
    void rebuildDeepTrees() {
        Draft draft = store.data().begin();
        try {
            store.health.stopOnError(() -> {
                if (draft.rebuildDeepTrees()) {
                    flusher.commit(draft, 0);
                }
            });
        } catch (OutcomeUnknownException stopped) {
            throw stopped;
        } catch (TidemarkException failure) {
            Telemetry.notRebuilt(store.directory.name(), failure);
        } finally {
            store.rollBack();
        }
    }
}
