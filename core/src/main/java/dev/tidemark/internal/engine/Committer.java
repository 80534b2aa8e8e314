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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions, and the upkeep between them, and commits both. The caller holds the writer's lock.
 *
 * <p>A commit first writes its pages to free places, where a failure harms nothing and rolls back. Then it either
 * appends a log record or flushes. A failure from there on leaves the outcome unknown, and stops all writes.
 */
final class Committer {
    /** A flush starts by writing the main trees' cached pages, with writers waiting. This many take about 10 ms. */
    private static final int MAX_CACHED_MAIN_PAGES = 4096;

    private final StoreState store;
    private final Flusher flusher;
    private final Merging merging;
    private final CommitRecord record;

    Committer(StoreState store, Flusher flusher) {
        this.store = store;
        this.flusher = flusher;
        merging = new Merging(store);
        record = new CommitRecord(store.tuning.log().maxRecordBytes());
    }

    /** Must be followed by {@link #complete} or {@link #end}. */
    WriteTransaction begin() {
        keepUp();
        record.clear();
        return new WriteTransaction(store, store.data().begin(), record, merging);
    }

    <T extends @Nullable Object> T run(WriteTransaction transaction, Function<WriteTransaction, T> body) {
        try {
            return body.apply(transaction);
        } catch (CorruptStoreException damage) {
            // Pages that another writer has reused look like damage.
            store.directory.requireInPlace();
            throw damage;
        }
    }

    /** Runs the rest of a transaction and commits it. It is then the gate's newest version, unless it changed nothing. */
    <T extends @Nullable Object> T complete(WriteTransaction transaction, Function<WriteTransaction, T> rest) {
        boolean isDiskFull = false;
        try {
            T result = run(transaction, rest);
            transaction.requireUsable();
            if (!record.isEmpty()) {
                run(transaction, this::commit);
            }
            return result;
        } catch (StoreFullException full) {
            isDiskFull = true;
            throw full;
        } finally {
            end(transaction, isDiskFull);
        }
    }

    private WriteTransaction commit(WriteTransaction transaction) {
        store.health.stopOnError(() -> commit(transaction.draft));
        store.counters.commits().increment();
        rebuildIfLeftDeep(transaction.draft);
        return transaction;
    }

    /** Rolls back what is not committed. */
    void end(WriteTransaction transaction) {
        end(transaction, false);
    }

    private void end(WriteTransaction transaction, boolean isDiskFull) {
        transaction.end();
        if (store.data().isWorking() && !record.isEmpty()) {
            // A rollback makes no version, so no round of tidying need follow it.
            record.shrink();
        }
        endWork(isDiskFull || transaction.metFullDisk());
    }

    private void endWork(boolean isDiskFull) {
        store.rollBack();
        if (isDiskFull) {
            store.noteDiskFull();
        }
        store.counters.pagesRead().add(store.data().writer.takePagesRead());
    }

    /** Upkeep commits on its own, so that a transaction never fails for the room that it needs. */
    private void keepUp() {
        store.health.requireHealthy();
        flusher.keepUp();
        while (merging.isStepOwed() && tryUpkeep("merge a buffer", draft -> merging.payStep(draft, record))) {
            flusher.keepUp();
        }
        DataFile data = store.data();
        int most = Math.min(MAX_CACHED_MAIN_PAGES, data.writer.cacheRoomPages() / 2);
        int cached = data.space.claimedPages();
        if (cached > most && cached - data.versions.newest().catalog.bufferedPages() > most) {
            writeBack(false);
        }
    }

    /** Takes one step of a buffer's merge, and returns whether it could. */
    boolean merge(String index) {
        flusher.keepUp();
        store.probeForSpace();
        return merging.mayMerge() && tryUpkeep("merge a buffer", draft -> merging.step(index, draft, record) > 0);
    }

    void writeBack(boolean withBuffers) {
        tryUpkeep("write back the cached pages", draft -> draft.writeBack(withBuffers));
    }

    void releaseMemory() {
        record.shrink();
    }

    private void rebuildIfLeftDeep(Draft committed) {
        if (committed.leavesDeepTree() && !store.data().space.isDiskFull()) {
            rebuildDeepTrees();
        }
    }

    /** By a flush, since no record describes it. */
    void rebuildDeepTrees() {
        tryUpkeep("rebuild a tree that is too deep for its rows", draft -> {
            if (draft.rebuildDeepTrees()) {
                flusher.commit(draft, 0);
            }
            return false;
        });
    }

    /** Commits what {@code work} changed if it returns true, and returns whether it did. It can wait for a later try. */
    private boolean tryUpkeep(String what, Predicate<Draft> work) {
        record.clear();
        Draft draft = store.data().begin();
        boolean isCommitted = false;
        boolean isDiskFull = false;
        try {
            if (work.test(draft)) {
                commit(draft);
                isCommitted = true;
            }
        } catch (OutcomeUnknownException stopped) {
            throw stopped;
        } catch (StoreFullException full) {
            isDiskFull = true;
        } catch (TidemarkException failure) {
            Telemetry.upkeepFailed(what + " in " + store.directory.name(), failure);
        } catch (Error failure) {
            throw store.health.stopWrites(failure);
        } finally {
            endWork(isDiskFull);
        }
        if (isCommitted) {
            rebuildIfLeftDeep(draft);
        }
        return isCommitted;
    }

    /**
     * A logged commit counts on room for a later flush, and for its own replay. A full disk with a short reserve may
     * have none, so there the commit flushes now, or rolls back.
     */
    private void commit(Draft draft) {
        DataFile data = store.data();
        if (record.isAbandoned()) {
            // Now, or the reserve would first grow by the pages that they claim.
            store.finishFlush();
            draft.writeBack(true);
        }
        Catalog catalog = store.finish(draft);
        store.health.requireHealthy();
        if (!data.space.hasRoomForNames()
                && Manifest.maxPages(catalog, 0) > Manifest.maxPages(data.versions.newest().catalog, 0)) {
            throw new StoreFullException("No space left for more names in " + store.directory.name());
        }
        if (record.isAbandoned()
                || !store.logs.fits(record.size())
                || data.space.sparePages() < 0
                || !data.space.fitsWithoutCache()) {
            flusher.commit(draft, record.isAbandoned() ? 0 : record.size());
        } else {
            append(draft, catalog);
        }
    }

    /** Writing pages back changes no row, and so has no record. */
    private void append(Draft draft, Catalog catalog) {
        try {
            if (!record.isEmpty()) {
                store.counters.logBytesWritten().add(store.logs.append(record.payload()));
            }
            store.gate.logged(store.addVersion(catalog));
        } catch (LostFileException lost) {
            // Memory still has every commit. Save them as a close would, which needs no log.
            flusher.commitAndDropLogs(draft);
            throw store.health.stopWrites(lost);
        } catch (RuntimeException | Error failure) {
            throw store.health.fail(failure);
        }
    }
}
