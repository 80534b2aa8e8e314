package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.StoreFullException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.log.Log;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.Audit;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.ObservedFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.StoreImage;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Everything that writes to a store's files. The caller holds the writer's lock.
 *
 * <p>A commit first writes its pages to free places, where a failure harms nothing and rolls back. Then it either
 * appends a log record or flushes. A failure from there on leaves the outcome unknown, and stops all writes.
 */
final class Committer implements AutoCloseable {
    final CommitGate gate;

    private final StoreDirectory directory;
    private final Tuning tuning;
    private final Counters counters;
    private final Log log;
    private final Ids ids;
    private final CommitRecord record;
    private final FlushPolicy policy;
    private final List<DataFile> replacedFiles = new ArrayList<>();
    private DataFile data;

    /** Opens the files and recovers what the log holds. */
    static Committer open(StoreDirectory directory, Tuning tuning, Counters counters, boolean showsOnlyDurable) {
        DataFile data = DataFile.load(directory.openData(), tuning, counters, 0);
        Runnable close = data::close;
        try {
            Committer committer = new Committer(directory, data, tuning, counters, showsOnlyDurable);
            close = committer::close;
            committer.recover();
            return committer;
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, close);
        } catch (Error failure) {
            throw Cleanup.after(failure, close);
        }
    }

    private Committer(
            StoreDirectory directory, DataFile data, Tuning tuning, Counters counters, boolean showsOnlyDurable) {
        this.directory = directory;
        this.data = data;
        this.tuning = tuning;
        this.counters = counters;
        Header header = data.header();
        ids = new Ids(header.idReservation(), this::reserveIds);
        record = new CommitRecord(tuning.maxRecordBytes());
        policy = new FlushPolicy(tuning, directory);
        ObservedFile logFile = new ObservedFile(directory.openLog(header.logCapacityBytes() > 0), counters);
        log = new Log(logFile, header.storeId(), header.logSalt(), header.logCapacityBytes());
        gate = new CommitGate(directory.name(), log, showsOnlyDurable, data.versions.newest());
    }

    /** Ends with a flush, so that nothing is shown that a second crash could take back, and the log has a new salt. */
    private void recover() {
        List<ByteBuffer> records = log.recover();
        directory.discardNewData();
        data.reaffirmHeader();
        enableEarlySync();
        if (log.capacityBytes() == 0) {
            flush();
        } else {
            Telemetry.recovery(directory.name(), records.size(), () -> replay(records));
        }
        rebuildDeepTrees();
        data.trim();
    }

    /** A commit of its own, so that the delete which made it necessary needs no room. It can wait for a later one. */
    private void rebuildDeepTrees() {
        Draft draft = data.begin();
        try {
            stopOnError(() -> {
                if (draft.rebuildDeepTrees()) {
                    commitByFlush(draft, policy.logCapacityAfter(log, 0));
                }
            });
        } catch (OutcomeUnknownException stopped) {
            throw stopped;
        } catch (TidemarkException failure) {
            Telemetry.notRebuilt(directory.name(), failure);
        } finally {
            rollBack();
        }
    }

    private void replay(List<ByteBuffer> records) {
        Draft draft = data.begin();
        data.writer.alwaysUseReserve();
        for (int i = 0; i < records.size(); i++) {
            try {
                CommitRecord.replay(records.get(i), draft);
            } catch (IllegalArgumentException malformed) {
                throw new CorruptStoreException(
                        log.name() + " is damaged at record " + (i + 1) + ": " + malformed.getMessage(), malformed);
            }
        }
        counters.pagesRead().add(data.writer.takePagesRead());
        commitByFlush(draft, policy.logCapacityAfter(log, 0));
    }

    private void enableEarlySync() {
        if (tuning.syncsInBackground()) {
            DataFile file = data;
            file.writer.afterEachWriteOut(() -> {
                if (record.isAbandoned() || policy.isFlushNear(file, log)) {
                    file.earlySync.startIfWorthwhile(file.space.occupiedPages(), gate::stopWrites);
                }
            });
        }
    }

    /** Runs and commits a transaction, which is then the gate's newest version unless it changed nothing. */
    <T extends @Nullable Object> T write(Function<WriteTransaction, T> body) {
        gate.requireHealthy();
        reclaimSpace();
        record.clear();
        Draft draft = data.begin();

        WriteTransaction transaction = new WriteTransaction(draft, record, ids, data.pages, tuning.random(), gate);
        boolean isDiskFull = false;
        try {
            T result = body.apply(transaction);
            transaction.requireUsable();
            if (!record.isEmpty()) {
                stopOnError(() -> commit(draft));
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
            directory.requireInPlace();
            throw damage;
        } finally {
            transaction.end();
            rollBack();
            if (isDiskFull) {
                policy.noteDiskFull(data);
            }
            counters.pagesRead().add(data.writer.takePagesRead());
        }
    }

    /** After a failure the work may be durable, so its pages are left alone. Nothing will be written again. */
    private void rollBack() {
        // No lambda here: making one could itself run out of memory.
        try {
            if (!gate.hasFailed()) {
                data.rollBack();
            }
        } catch (RuntimeException | Error failure) {
            throw gate.stopWrites(failure);
        }
    }

    /** An {@code Error} can strike between any two steps, and so leave the account of pages half updated. */
    private void stopOnError(Runnable work) {
        try {
            work.run();
        } catch (Error failure) {
            throw gate.stopWrites(failure);
        }
    }

    private Catalog finish(Draft draft) {
        Catalog catalog = draft.finish();
        data.space.reserveForManifest(Manifest.maxPages(catalog, data.space.pageCount()));
        if (!data.writer.refillReserve()) {
            policy.noteDiskFull(data);
        }
        return catalog;
    }

    /**
     * A logged commit counts on room for a later flush, and for its own replay. A full disk with a short reserve may
     * have none, so there the commit flushes now, or rolls back.
     */
    private void commit(Draft draft) {
        if (record.isAbandoned()) {
            // Now, or the reserve would first grow by the pages that they claim.
            draft.writeBack();
        }
        Catalog catalog = finish(draft);
        gate.requireHealthy();
        if (data.space.sparePages() < 0
                && Manifest.maxPages(catalog, 0) > Manifest.maxPages(data.versions.newest().catalog, 0)) {
            throw new StoreFullException("No space left for more names in " + directory.name());
        }
        if (record.isAbandoned()
                || !log.fits(record.size())
                || data.space.sparePages() < 0
                || !data.space.fitsWithoutCache()) {
            commitByFlush(draft, policy.logCapacityAfter(log, record.isAbandoned() ? 0 : record.size()));
        } else {
            try {
                counters.logBytesWritten().add(log.append(record.payload()));
                gate.logged(addVersion(catalog));
            } catch (LostFileException lost) {
                // Memory still has every commit. Save them as a close would, which needs no log.
                commitByFlush(draft, 0);
                throw gate.stopWrites(lost);
            } catch (RuntimeException | Error failure) {
                throw gate.fail(failure);
            }
        }
        counters.commits().increment();
    }

    private Version addVersion(Catalog catalog) {
        long commit = data.versions.newest().commit + 1;
        Version version = new Version(commit, data.writer.lastGeneration(), catalog, ids.last(), data.pages, log.end());
        data.commit(version);
        return version;
    }

    /** A capacity of 0 marks a clean close, which also gives back the ids that were reserved. */
    private void commitByFlush(Draft draft, int wantedLogBytes) {
        draft.writeBack();
        Catalog catalog = finish(draft);
        // Syncing the data file can take seconds, and buffered commits must not stay unsynced that long.
        gate.awaitDurable(gate.newest().commit);
        DataFile.StagedManifest manifest = data.stageManifest(catalog);
        int logBytes = wantedLogBytes > log.capacityBytes() ? log.prepare(wantedLogBytes) : wantedLogBytes;
        long idLimit = wantedLogBytes == 0 ? ids.last() + 1 : tuning.idLimitFrom(ids.last() + 1);
        long salt = tuning.random().getAsLong();
        Supplier<Version> flush = () -> {
            if (logBytes > log.capacityBytes()) {
                log.syncThrough(log.end());
            }
            Version version = addVersion(catalog);
            data.makeDurable(version, manifest, idLimit, salt, logBytes);
            log.restart(salt, logBytes);
            ids.setReservation(idLimit);
            return version;
        };
        Telemetry.flush(directory.name(), log.usedBytes(), () -> gate.makeDurable(flush));
        counters.flushes().increment();
    }

    private void flush() {
        flush(policy.logCapacityAfter(log, 0));
    }

    private void flush(int wantedLogBytes) {
        Draft draft = data.begin();
        try {
            stopOnError(() -> {
                policy.probeForSpace(data);
                commitByFlush(draft, wantedLogBytes);
            });
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, this::rollBack);
        }
    }

    private void reclaimSpace() {
        sweep();
        if (policy.shouldReclaim(data)) {
            try {
                flush();
                sweep();
            } catch (StoreFullException noRoomForManifest) {
                // The transaction may still fit, and says so itself if it does not.
                policy.noteDiskFull(data);
            }
        }
    }

    private void sweep() {
        stopOnError(() -> {
            data.versions.sweep(gate.visible().commit);
            if (!replacedFiles.isEmpty()) {
                replacedFiles.removeIf(DataFile::tryDiscard);
            }
        });
    }

    private long reserveIds(long nextId) {
        gate.requireHealthy();
        long limit = tuning.idLimitFrom(nextId);
        gate.syncInTurn(() -> data.writeHeader(data.header().reservingIdsBelow(limit)));
        return limit;
    }

    /** The old file and its log stay whole until the new file's name is durable. */
    void compact() {
        gate.requireHealthy();
        Version newest = data.versions.newest();
        new StoreImage(
                        newest.catalog,
                        data.pages::reread,
                        newest.generation,
                        data.header().storeId(),
                        ids.last() + 1)
                .writeTo(directory, tuning);
        gate.makeDurable(() -> {
            boolean hasNoOtherName = directory.dataHasNoOtherName();
            DataFile compacted = DataFile.load(directory.replaceData(), tuning, counters, newest.commit + 1);
            replacedFiles.add(data);
            data.abandon(hasNoOtherName);
            data = compacted;
            enableEarlySync();
            log.restart(0, 0);
            ids.setReservation(compacted.header().idReservation());
            return compacted.versions.newest();
        });
        sweep();
        flush();
    }

    /** Checks what only the writer may look at. The caller pins the gate's newest version and finishes the audit. */
    Audit startAudit() {
        gate.requireHealthy();
        directory.requireInPlace();
        log.verify();
        return data.startAudit();
    }

    SpaceUsage usage() {
        long held = data.versions.heldPages();
        long used = data.space.occupiedPages() - held + data.space.claimedPages();
        return new SpaceUsage(
                data.pages.lengthBytes(),
                used * PageFormat.SIZE,
                data.pages.lengthBytes() - (used + held) * PageFormat.SIZE,
                held * PageFormat.SIZE,
                log.usedBytes(),
                log.capacityBytes());
    }

    /** Makes every commit durable, and leaves nothing for the next opening to recover. */
    void flushForClose() {
        if (!gate.hasFailed()) {
            try {
                sweep();
                flush(0);
                data.pages.expectNoMoreWrites();
                data.trim();
            } catch (StoreFullException noRoomForManifest) {
                gate.awaitDurable(gate.newest().commit);
            } catch (RuntimeException failure) {
                throw Cleanup.after(failure, () -> gate.awaitDurable(gate.newest().commit));
            }
        }
        // Throws if a buffered commit was acknowledged and may now be lost.
        gate.awaitDurable(gate.visible().commit);
    }

    @Override
    public void close() {
        DataFile current = data;
        try (log;
                current) {
            replacedFiles.forEach(DataFile::close);
        }
    }
}
