package dev.tidemark.internal.page;

import dev.tidemark.internal.telemetry.Telemetry;
import java.util.BitSet;
import java.util.function.IntSupplier;

/**
 * The account of a file's free pages, and of those that are spoken for. Every free page has been written before, so
 * writing it needs no new space on the disk. The <em>reserve</em> lets deletes and flushes work on a full disk.
 *
 * <p>The deltas <em>claim</em> the pages that the next flush needs for their image. They stay in memory afterwards, so
 * the pages left, with the image that the flush lets go, must cover the claims again.
 */
public final class FreeSpace {
    private final FreeList free;
    private final int reserveForDeletes;
    private final IntSupplier claims;
    private final String file;
    private int reservePages;
    private int imagePages;
    private int outgoingImagePages;
    private int fullAtPages;

    // About the work in progress.
    private int pageCountBefore;
    private boolean isKeepingBooks;
    private boolean hasKeptBooks;

    public FreeSpace(String file, int pageCount, int reservePages, IntSupplier claims) {
        this.file = file;
        this.claims = claims;
        this.free = new FreeList(pageCount);
        this.reserveForDeletes = reservePages;
        this.reservePages = reservePages;
    }

    void begin() {
        pageCountBefore = pageCount();

        isKeepingBooks = false;
        hasKeptBooks = false;
    }

    /** Gives back {@code taken}, and forgets the pages that the work added to the file: some are holes. */
    void rollBack(PageSet taken) {
        taken.forEach(free::add);
        free.shrinkTo(pageCountBefore);
    }

    /** Adds room to the reserve for a manifest, and for the next, which is written before the first is let go. */
    public void reserveForManifest(int pages) {
        reservePages = reserveForDeletes + 2 * pages;
    }

    /** Whether the file could not grow when it last tried. */
    public boolean isDiskFull() {
        return fullAtPages > 0;
    }

    /** A fold needs room before it gives any back, and deltas that cannot be folded would keep their claims for good. */
    public boolean hasRoomToFold() {
        return !isDiskFull() || sparePages() > 2 * reserveForDeletes;
    }

    public void noteDiskFull() {
        if (!isDiskFull()) {
            Telemetry.diskFull(file);
        }
        fullAtPages = pageCount();
    }

    /** For a file that has just grown. Growing back to where it was refused proves nothing. */
    public void noteGrowth() {
        if (pageCount() > fullAtPages) {
            fullAtPages = 0;
        }
    }

    int reserveForDeletes() {
        return reserveForDeletes;
    }

    /** Takes a free page, or a new one at the end of the file. */
    int allocate(Purpose purpose) {

        return mayTake(purpose) ? free.take() : free.extend();
    }

    private boolean mayTake(Purpose purpose) {
        return purpose.mayUseReserve() || sparePages() > (isKeepingBooks ? -reserveForDeletes / 4 : 0);
    }

    /** Bookkeeping may grow into a quarter of the reserve. Returns whether the work was doing that already. */
    public boolean keepBooks(boolean isOn) {
        boolean wasOn = isKeepingBooks;
        isKeepingBooks = isOn;
        hasKeptBooks |= isOn;
        return wasOn;
    }

    int extend() {
        return free.extend();
    }

    /** Undoes {@link #extend}. */
    void shrinkTo(int earlierCount) {
        free.shrinkTo(earlierCount);
    }

    public void free(int page) {
        if (page < HeaderSlots.COUNT) {
            throw new IllegalStateException("Tidemark refused its own change, because it would free a header");
        }
        free.add(page);
    }

    /** The free pages beyond the reserve and the claims; negative if those are short. */
    public int sparePages() {
        int claimedPages = claimedPages();
        int growthOfImage = Math.max(0, claimedPages - imagePages);
        return free.size() - reservePages - Math.max(0, claimedPages + growthOfImage - imageCredit());
    }

    /** While a flush runs there are two images. Whether it ends or a crash ends it, one of them becomes free. */
    private int imageCredit() {
        return Math.min(imagePages, outgoingImagePages);
    }

    /** A flush has begun, and has taken this many pages for its image. */
    public void startImage(int pages) {
        outgoingImagePages = imagePages;
        imagePages = pages;
    }

    /** The flush is durable, and the image before its own is free. */
    public void endImage() {
        outgoingImagePages = 0;
    }

    public int imagePages() {
        return imagePages + outgoingImagePages;
    }

    /** Names may take a little of a full disk's reserve, so that work which has just begun can record that. */
    public boolean hasRoomForNames() {
        return sparePages() >= -reserveForDeletes / (hasKeptBooks ? 4 : 16);
    }

    public int claimedPages() {
        return claims.getAsInt();
    }

    /** The pages that are in use, or dead but still held. */
    public int occupiedPages() {
        return pageCount() - free.size();
    }

    /** One more than the highest page ever handed out. */
    public int pageCount() {
        return free.pageCount();
    }

    public BitSet toBitSet() {
        return free.toBitSet();
    }
}
