package dev.tidemark.internal.engine;

import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import java.util.function.LongSupplier;

/**
 * Foresees a full disk, so that a flush can free the pages that the headers hold before a write is refused for want of
 * them. Asking the disk is slow, so its answer stands until the file nears it or a write lets go of many pages.
 */
final class DiskRoom {
    /** More than a write to one row lets go of. */
    private static final int MANY_PAGES = 16;

    private final LongSupplier usableBytes;

    /** The size that the file could reach when the disk was last asked, or 0 to ask again. */
    private long mostFilePages;

    private long heldBefore;
    private long mostUsed;

    DiskRoom(LongSupplier usableBytes) {
        this.usableBytes = usableBytes;
    }

    /** Whether the headers hold more pages than are spare, and more than the file can grow by. */
    boolean needsHeldPages(DataFile data) {
        long held = data.pagesHeldByHeaders();
        long used = data.space.occupiedPages() - held;
        mostUsed = Math.max(mostUsed, used);
        // Another program may have filled the disk, and these deletes be meant to make room.
        if (held - heldBefore >= MANY_PAGES || mostUsed - used >= MANY_PAGES) {
            mostFilePages = 0;
            mostUsed = used;
        }
        heldBefore = held;
        if (held <= Math.max(0, data.space.sparePages())) {
            return false;
        }
        return data.space.isDiskFull() || (held >= MANY_PAGES && !canGrow(data.space.pageCount(), held));
    }

    private boolean canGrow(int filePages, long byPages) {
        if (filePages + byPages > mostFilePages) {
            mostFilePages = filePages + usableBytes.getAsLong() / PageFormat.SIZE;
        }
        return filePages + byPages <= mostFilePages;
    }
}
