package dev.tidemark.internal.engine;

import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import java.util.function.LongSupplier;

/**
 * Foresees a full disk, so that a flush can free the pages that the headers hold before a write is refused for want of
 * them. Asking the disk is slow, so its answer stands until the file nears it, a delete frees a page, a flush sizes the
 * logs or time passes.
 */
final class DiskRoom {
    /** More than a write to one small row needs. */
    private static final int FEW_PAGES = 16;

    private final LongSupplier usableBytes;
    private final Health health;

    /** The size that the file could reach when the disk was last asked. */
    private long mostFilePages;

    private volatile boolean isStale;

    private long usedBefore;

    DiskRoom(LongSupplier usableBytes, Health health) {
        this.usableBytes = usableBytes;
        this.health = health;
    }

    /** Since a log, a second data file or another program may have taken room. Any thread may call it. */
    void forget() {
        isStale = true;
    }

    /** Whether the headers hold more pages than are spare, and more than the file can grow by. */
    boolean needsHeldPages(DataFile data) {
        long held = data.pagesHeldByHeaders();
        long used = data.space.occupiedPages() + data.space.claimedPages() - held;
        boolean hasDeleted = used < usedBefore;
        usedBefore = used;
        if (hasDeleted) {
            forget();
        }
        if (held <= Math.max(0, data.space.sparePages())) {
            return false;
        }
        if (data.space.isDiskFull()) {
            return true;
        }
        long room = roomPages(data.space.pageCount(), Math.max(held, FEW_PAGES));
        // A delete must make room, not take the last of it.
        return room < FEW_PAGES ? hasDeleted || !tryGrowing(data) : room < held;
    }

    /** The pages that writes can still have, as far as is known. */
    long pagesLeft(DataFile data) {
        return roomPages(data.space.pageCount(), 0) + data.space.sparePages() + data.pagesHeldByHeaders();
    }

    /** Asks the disk again if its last answer leaves less than is wanted. */
    private long roomPages(int filePages, long wantedPages) {
        long room = mostFilePages - filePages;
        if (isStale || room < wantedPages) {
            isStale = false;
            room = usableBytes.getAsLong() / PageFormat.SIZE;
            mostFilePages = filePages + room;
        }
        return room;
    }

    /** A disk that reports no room may have some: root has blocks of its own, and on Windows the file's length is paid for. */
    private boolean tryGrowing(DataFile data) {
        try {
            return data.writer.addFreePages(FEW_PAGES);
        } catch (Error failure) {
            throw health.stopWrites(failure);
        }
    }
}
