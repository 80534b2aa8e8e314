package dev.tidemark.internal.engine;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.log.WriteAheadLog;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.version.Readers;
import dev.tidemark.internal.version.Version;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A store's open files and what is known about them. Only the holder of the writer's lock changes any of it. */
final class StoreState implements AutoCloseable {
    final StoreDirectory directory;
    final Tuning tuning;
    final Counters counters;
    final Health health;
    final DiskRoom room;
    final WriteAheadLog logs;
    final GroupCommit commits;
    final Ids ids;
    final Readers readers;

    private final List<DataFile> replacedFiles = new ArrayList<>();
    private DataFile data;
    private @Nullable Flush flush;

    /** Whether the directory may still have a data file that was replaced. */
    private boolean hasReplacedData;

    static StoreState open(StoreDirectory directory, Tuning tuning, Counters counters, boolean showsOnlyDurable) {
        DataFile data = DataFile.load(directory.openData(), tuning, counters, 0, directory::usableBytes);
        return Cleanup.onFailure(
                () -> new StoreState(directory, data, tuning, counters, showsOnlyDurable), data::close);
    }

    private StoreState(
            StoreDirectory directory, DataFile data, Tuning tuning, Counters counters, boolean showsOnlyDurable) {
        this.directory = directory;
        this.data = data;
        this.tuning = tuning;
        this.counters = counters;
        health = new Health(directory.name());
        directory.onLoss(health::noteFilesLost);
        room = new DiskRoom(directory::usableBytes, health);
        Header header = data.header();
        ids = new Ids(header.idReservation(), this::reserveIds);
        readers = new Readers(directory.name(), counters.pagesRead());
        logs = directory.openLogs(header, counters, !showsOnlyDurable);
        commits = new GroupCommit(health, logs, showsOnlyDurable, data.versions.newest());
    }

    DataFile data() {
        return data;
    }

    /** Writes the draft's pages, makes the reserve whole if the disk allows, and returns the catalog. */
    Catalog finish(Draft draft) {
        Catalog catalog = draft.finish();
        data.space.reserveForManifest(Manifest.maxPages(catalog, data.space.pageCount()));
        if (!data.writer.refillReserve()) {
            data.space.noteDiskFull();
        }
        return catalog;
    }

    /** Ends the work in progress, which can no longer be rolled back. */
    Version addVersion(Catalog catalog) {
        return addVersion(catalog, ids.last());
    }

    Version addVersion(Catalog catalog, long lastId) {
        long commit = data.versions.newest().commit + 1;
        Version version = new Version(commit, data.writer.lastGeneration(), catalog, lastId, data.pages, data.deltas);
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

    /** Finds out whether a full disk has room again, so that folding can go on, and eager flushes stop. */
    void probeForSpace() {
        if (data.space.isDiskFull() && data.writer.addFreePages(tuning.reservePages())) {
            data.space.noteGrowth();
        }
    }

    /** Frees what no version needs any longer. */
    void sweep() {
        health.stopOnError(() -> {
            readers.releaseDropped();
            data.sweep(commits.visible().commit);
            if (!replacedFiles.isEmpty() && replacedFiles.removeIf(DataFile::tryDiscard)) {
                deleteReplacedData();
            }
        });
    }

    /** For an opening that has succeeded. */
    void deleteLeftovers() {
        hasReplacedData = true;
        deleteReplacedData();
        data.trim();
    }

    /** Windows refuses while anyone reads one. After a failure, the name of its successor may not be durable. */
    void deleteReplacedData() {
        if (hasReplacedData && !health.hasFailed()) {
            hasReplacedData = !directory.deleteReplacedData();
        }
    }

    void startFlush(Flush started) {
        flush = started;
        tuning.background().repeat(started::step);
    }

    /** Whether a flush is running beside the writer. One that has ended is wound up here. */
    boolean isFlushing() {
        if (flush != null && flush.isOver()) {
            finishFlush();
        }
        return flush != null;
    }

    /** Takes what is left of a running flush on this thread. Throws if it failed. */
    void finishFlush() {
        Flush running = flush;
        if (running != null) {
            flush = null;
            running.finish();
            deleteReplacedData();
        }
    }

    /** Whether nothing is left that a later sweep could give back. */
    boolean holdsNothingSpare() {
        return !isFlushing() && replacedFiles.isEmpty() && !hasReplacedData && !data.holdsForReaders();
    }

    /** The old file stays open for the readers that are on it. */
    void replaceData(DataFile compacted) {
        replacedFiles.add(data);
        hasReplacedData = true;
        data.abandon();
        data = compacted;
        room.forget();
    }

    private long reserveIds(long nextId) {
        finishFlush();
        health.requireHealthy();
        long limit = tuning.idLimitFrom(nextId);
        try {
            data.writeHeader(data.header().reservingIdsBelow(limit));
        } catch (RuntimeException | Error failure) {
            throw health.fail(failure);
        }
        return limit;
    }

    SpaceUsage usage() {
        long used = data.usedPages();
        // While a flush runs, an image that it will let go stands in for some claims.
        long held = Math.min(data.heldPages(), data.space.pageCount() - used);
        return new SpaceUsage(
                data.pages.lengthBytes(),
                used * PageFormat.SIZE,
                data.pages.lengthBytes() - (used + held) * PageFormat.SIZE,
                held * PageFormat.SIZE,
                logs.recordBytes(),
                logs.fileBytes());
    }

    @Override
    public void close() {
        if (flush != null) {
            flush.abandon();
        }
        flush = null;
        DataFile current = data;
        try (logs;
                current) {
            replacedFiles.forEach(DataFile::close);
            deleteReplacedData();
        }
    }
}
