package dev.tidemark.internal.engine;

import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import java.util.function.LongSupplier;

/**
 * Foresees a full disk, so that a flush can free the pages that the headers hold before a write is refused for want of
 * them. Asking the disk is slow, so its answer stands until the file nears it, a delete frees a page or time passes.
 */
final class DiskRoom {
    /** More than a write to one small row needs. */
    private static final int FEW_PAGES = 16;

    private final LongSupplier usableBytes;
    private final Health health;

    /** The size that the file could reach when the disk was last asked. */
    private volatile long mostFilePages;

    private long usedBefore;

    DiskRoom(LongSupplier usableBytes, Health health) {
        this.usableBytes = usableBytes;
        this.health = health;
    }

    /** Since another program may have filled the disk. Any thread may call it. */
    void forget() {
        mostFilePages = 0;
    }

    /** Whether the headers hold more pages than are spare, and more than the file can grow by. */
    boolean needsHeldPages(DataFile data) {
        long held = data.pagesHeldByHeaders();
        long used = data.space.occupiedPages() + data.space.claimedPages() - held;
        if (used < usedBefore) {
            forget();
        }
        usedBefore = used;
        if (held <= Math.max(0, data.space.sparePages())) {
            return false;
        }
        return data.space.isDiskFull() || !canGrow(data, Math.max(held, FEW_PAGES));
    }

    private boolean canGrow(DataFile data, long pages) {
        int filePages = data.space.pageCount();
        if (filePages + pages <= mostFilePages) {
            return true;
        }
        long usablePages = usableBytes.getAsLong() / PageFormat.SIZE;
        mostFilePages = filePages + usablePages;
        return usablePages < FEW_PAGES ? tryGrowing(data) : usablePages >= pages;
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
