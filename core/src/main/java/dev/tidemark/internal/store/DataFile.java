package dev.tidemark.internal.store;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.page.PageChain;
import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.page.PageSet;
import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.page.Purpose;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.tree.TreeWriter;
import dev.tidemark.internal.version.LiveVersions;
import dev.tidemark.internal.version.Version;
import java.nio.BufferUnderflowException;
import java.util.BitSet;

/** One data file as the writer sees it: its versions, its space, and what its durable header names. */
public final class DataFile implements AutoCloseable {
    /** A crash leaves pages of generations that no header records. Each opening starts far above them. */
    private static final long GENERATIONS_PER_OPENING = 1L << 28;

    /** A manifest that is written but that no header names yet. */
    public record StagedManifest(PageChain chain, PageSet pages) {}

    public final PageFile pages;
    public final FreeSpace space;
    public final PageWriter writer;
    public final LiveVersions versions;
    public final EarlySync earlySync;

    private final DiskFile file;
    private final HeaderSlots slots;
    private Header header;
    private PageSet manifestPages = new PageSet();
    /** The version that the header names. It is pinned, as a reader's is, so that a crash finds its pages. */
    private Version durable;

    private boolean isWorking;
    private boolean isOnlyCopy;

    /** Reads the header and the manifest, and writes nothing. The first version has the number {@code commit}. */
    public static DataFile load(DiskFile file, Tuning tuning, Counters counters, long commit) {
        try {
            return new DataFile(new ObservedFile(file, counters), tuning, counters, commit);
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, file::close);
        }
    }

    private DataFile(DiskFile file, Tuning tuning, Counters counters, long commit) {
        this.file = file;
        slots = new HeaderSlots(file);
        header = slots.read();
        pages = new PageFile(file, tuning.chunkShift(), counters.pagesWritten());
        Manifest manifest = readManifest();
        manifestPages.forEach(manifest.free()::clear);
        space = new FreeSpace(header.pageCount(), manifest.free(), tuning.reservePages());
        space.reserveForManifest(Manifest.maxPages(manifest.catalog(), header.pageCount()));
        long generation = header.manifest().generation();
        writer = new PageWriter(
                pages,
                space,
                generation + GENERATIONS_PER_OPENING,
                tuning.maxPrivatePages(),
                tuning.maxCachedPages(),
                TreeWriter.finisher());
        earlySync = new EarlySync(file);

        durable = new Version(commit, generation, manifest.catalog(), header.idReservation() - 1, pages, 0);
        durable.tryPin();
        versions = new LiveVersions(space, pages.cache(), durable);
    }

    private Manifest readManifest() {
        byte[] bytes = header.manifest().read(pages::reread, manifestPages::add);
        try {
            return Manifest.decode(bytes, header.pageCount());
        } catch (BufferUnderflowException | IndexOutOfBoundsException malformed) {
            throw pages.damaged(header.manifest().firstPage(), "the manifest that starts there is malformed");
        }
    }

    public Header header() {
        return header;
    }

    public void reaffirmHeader() {
        slots.reaffirm(header);
    }

    /** Starts work on top of the newest version. */
    public Draft begin() {
        writer.begin(versions.pendingGraves());
        isWorking = true;
        return new Draft(writer, versions.newest().catalog);
    }

    /** Ends the work, which can no longer be rolled back. */
    public void commit(Version version) {
        isWorking = false;
        versions.add(version);
    }

    /** Undoes the work, unless it has been committed. */
    public void rollBack() {
        if (isWorking) {
            isWorking = false;
            writer.rollBack();
            versions.clearPendingGraves();
            space.reserveForManifest(Manifest.maxPages(versions.newest().catalog, space.pageCount()));
            trim();
        }
    }

    /** Gives back what was written past the last page, by work that rolled back or that a crash cut off. */
    public void trim() {
        try {
            pages.trimTo(space.pageCount());
        } catch (TidemarkException failure) {
            Telemetry.spaceNotReturned(file.name(), failure);
        }
    }

    /** Writes the manifest for the work in progress. After a crash no reader is left, so held pages count as free. */
    public StagedManifest stageManifest(Catalog catalog) {
        manifestPages.forEach(page -> writer.free(page, header.manifest().generation()));
        BitSet free = space.toBitSet();
        versions.forEachHeldPage(free::set);
        PageSet used = new PageSet();
        writer.setPurpose(Purpose.MAKING_ROOM);
        return new StagedManifest(PageChain.write(writer, new Manifest(catalog, free).encode(), used::add), used);
    }

    /** Makes {@code version} the one that a crash returns to, and lets go of the one that was. */
    public void makeDurable(
            Version version, StagedManifest manifest, long idReservation, long logSalt, int logCapacityBytes) {
        earlySync.await();
        file.sync();
        writeHeader(new Header(
                header.storeId(),
                header.sequence() + 1,
                manifest.chain,
                space.pageCount(),
                idReservation,
                logSalt,
                logCapacityBytes));
        manifestPages = manifest.pages;
        version.tryPin();
        durable.unpin();
        durable = version;
    }

    public void writeHeader(Header next) {
        earlySync.await();
        slots.write(next);
        header = next;
    }

    /** The dead pages that the next flush would release, unless a snapshot holds them too. */
    public long pagesHeldByHeader() {
        return versions.pagesHeldBy(durable);
    }

    /** Rereads the headers and the manifest, and starts the account of pages that a walk of the trees completes. */
    public Audit startAudit() {
        slots.verify(header);
        Audit audit = new Audit(pages, space.pageCount(), space.claimedPages());
        header.manifest().read(pages::reread, audit::account);
        space.toBitSet().stream().forEach(audit::account);
        versions.forEachHeldPage(audit::account);
        return audit;
    }

    /** For a file that compaction has replaced: no header needs its pages now. */
    public void abandon(boolean hadNoOtherName) {
        earlySync.close();
        isOnlyCopy = hadNoOtherName;
        durable.unpin();
    }

    /**
     * Empties and closes an abandoned file if no reader is left, and returns whether it did. Its mappings linger until
     * they are collected, and would keep its space from the OS. A file that someone has linked to is theirs, and stays whole.
     */
    public boolean tryDiscard() {
        versions.sweep(Long.MAX_VALUE);
        if (versions.isEmpty()) {
            try (file) {
                if (isOnlyCopy) {
                    file.setLength(0);
                }
            } catch (TidemarkException failure) {
                Telemetry.spaceNotReturned(file.name(), failure);
            }
        }
        return versions.isEmpty();
    }

    @Override
    public void close() {
        earlySync.close();
        file.close();
    }
}
