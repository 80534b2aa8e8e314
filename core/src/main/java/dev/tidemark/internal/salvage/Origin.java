package dev.tidemark.internal.salvage;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.delta.DeltaImage;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.page.PageChain;
import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.TreePage;
import java.nio.BufferUnderflowException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The version that a salvage starts from: the header's, or else the newest whose manifest is still in the file.
 *
 * @param generation no page of the version has a higher one
 * @param idLimit no row has an id this high
 * @param gap why commits after it may be in no log, or null if the logs have them all
 */
record Origin(
        @Nullable Header header,
        Manifest manifest,
        long generation,
        long idLimit,
        @Nullable String gap) {
    static Origin find(PageCopies pages) {
        Header header = readHeader(pages);
        if (header == null) {
            return search(pages, null, pages.file().name() + " is damaged at page 0 and page 1");
        }
        PageChain chain = header.manifest();
        Manifest manifest = read(pages, chain, header.pageCount());
        return manifest != null
                ? new Origin(header, manifest, chain.generation(), header.idReservation(), null)
                : search(
                        pages,
                        header,
                        pages.file().name() + " is damaged in the manifest that starts at page " + chain.firstPage());
    }

    /** Null if both slots are damaged. */
    static @Nullable Header readHeader(PageCopies pages) {
        try {
            return new HeaderSlots(pages.file()).read();
        } catch (CorruptStoreException damaged) {
            return null;
        }
    }

    /** Pages are handed out lowest first, so a manifest starts at the lowest page of its generation. */
    private static Origin search(PageCopies pages, @Nullable Header header, String damage) {
        SortedMap<Long, PageChain> newestFirst = new TreeMap<>(Comparator.reverseOrder());
        long idLimit = header == null ? 1 : header.idReservation();
        // The logs follow the header's version, so they cannot be replayed on a later one.
        long generationLimit =
                header == null ? Long.MAX_VALUE : header.manifest().generation();
        int filePages = pages.pageCount();
        for (int page = HeaderSlots.COUNT; page < filePages; page++) {
            PageCopies.Stamp stamp = pages.stampOf(page);
            if (stamp != null && stamp.isManifest() && stamp.generation() < generationLimit) {
                newestFirst.putIfAbsent(stamp.generation(), new PageChain(page, stamp.generation()));
            } else if (stamp != null && stamp.isLeaf() && header == null) {
                TreePage leaf = new TreePage(pages, new Root(page, stamp.generation()));
                idLimit = Math.max(idLimit, leaf.describeLeaf().bounds().idAtMost() + 1);
            }
        }
        for (PageChain chain : newestFirst.values()) {
            Manifest manifest = read(pages, chain, Math.max(filePages, header == null ? 0 : header.pageCount()));
            if (manifest != null) {
                String gap = damage + ": the copy starts from the flush whose manifest is at page " + chain.firstPage();
                return new Origin(
                        header,
                        manifest,
                        chain.generation(),
                        Math.max(idLimit, ImageRemains.highestId(pages, manifest) + 1),
                        gap);
            }
        }
        Manifest nothing = new Manifest(Catalog.EMPTY, new BitSet(), DeltaImage.EMPTY);
        return new Origin(header, nothing, 0, idLimit, damage + ": no list of its indexes is left");
    }

    private static @Nullable Manifest read(PageCopies pages, PageChain chain, int pageCount) {
        try {
            return Manifest.decode(chain.read(pages, page -> {}), pageCount);
        } catch (PageCopies.UnreadableException | BufferUnderflowException | IndexOutOfBoundsException damaged) {
            return null;
        }
    }
}
