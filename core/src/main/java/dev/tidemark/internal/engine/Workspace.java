package dev.tidemark.internal.engine;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.log.Log;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.ObservedFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import java.util.ArrayList;
import java.util.List;

/** A store's open files and what is known about them. Only the holder of the writer's lock changes any of it. */
final class Workspace implements AutoCloseable {
    final StoreDirectory directory;
    final Tuning tuning;
    final Counters counters;
    final Health health;
    final Log log;
    final CommitGate gate;
    final Ids ids;

    private final List<DataFile> replacedFiles = new ArrayList<>();
    private DataFile data;

    static Workspace open(StoreDirectory directory, Tuning tuning, Counters counters, boolean showsOnlyDurable) {
        DataFile data = DataFile.load(directory.openData(), tuning, counters, 0);
        return Cleanup.onFailure(() -> new Workspace(directory, data, tuning, counters, showsOnlyDurable), data::close);
    }

    private Workspace(
            StoreDirectory directory, DataFile data, Tuning tuning, Counters counters, boolean showsOnlyDurable) {
        this.directory = directory;
        this.data = data;
        this.tuning = tuning;
        this.counters = counters;
        health = new Health(directory.name());
        Header header = data.header();
        ids = new Ids(header.idReservation(), this::reserveIds);
        ObservedFile logFile = new ObservedFile(directory.openLog(header.logCapacityBytes() > 0), counters);
        log = new Log(logFile, header.storeId(), header.logSalt(), header.logCapacityBytes());
        gate = new CommitGate(health, log, showsOnlyDurable, data.versions.newest());
    }

    DataFile data() {
        return data;
    }

    /** Writes the draft's pages, makes the reserve whole if the disk allows, and returns the catalog. */
    Catalog finish(Draft draft) {
        Catalog catalog = draft.finish();
        data.space.reserveForManifest(Manifest.maxPages(catalog, data.space.pageCount()));
        if (!data.writer.refillReserve()) {
            noteDiskFull();
        }
        return catalog;
    }

    /** Ends the work in progress, which can no longer be rolled back. */
    Version addVersion(Catalog catalog) {
        long commit = data.versions.newest().commit + 1;
        Version version = new Version(commit, data.writer.lastGeneration(), catalog, ids.last(), data.pages, log.end());
        data.commit(version);
        return version;
    }

    /** After a failure the work may be durable, so its pages are left alone. Nothing will be written again. */
    void rollBack() {
        // No lambda here: making one could itself run out of memory.
        try {
            if (!health.hasFailed()) {
                data.rollBack();
            }
        } catch (RuntimeException | Error failure) {
            throw health.stopWrites(failure);
        }
    }

    void noteDiskFull() {
        if (!data.space.isDiskFull()) {
            Telemetry.diskFull(directory.name());
        }
        data.space.noteDiskFull();
    }

    /** Frees what no version needs any longer. */
    void sweep() {
        health.stopOnError(() -> {
            data.versions.sweep(gate.visible().commit);
            if (!replacedFiles.isEmpty()) {
                replacedFiles.removeIf(DataFile::tryDiscard);
            }
        });
    }

    /** The old file stays open for the readers that are on it. */
    void replaceData(DataFile compacted, boolean oldHadNoOtherName) {
        replacedFiles.add(data);
        data.abandon(oldHadNoOtherName);
        data = compacted;
    }

    private long reserveIds(long nextId) {
        health.requireHealthy();
        long limit = tuning.idLimitFrom(nextId);
        gate.syncInTurn(() -> data.writeHeader(data.header().reservingIdsBelow(limit)));
        return limit;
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

    @Override
    public void close() {
        DataFile current = data;
        try (log;
                current) {
            replacedFiles.forEach(DataFile::close);
        }
    }
}
