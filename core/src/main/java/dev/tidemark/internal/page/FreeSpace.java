package dev.tidemark.internal.page;

import java.util.BitSet;

/**
 * The account of a file's free pages, and of those that are spoken for. Every free page has been written before, so
 * writing it needs no new space on the disk. The <em>reserve</em> lets deletes and flushes work on a full disk, and each
 * cached page of the newest trees <em>claims</em> a page, so that a flush finds room for it.
 *
 * <p>A flush that runs beside the writer puts an <em>image</em> of the cached pages in the claimed ones, and they stay
 * cached. So the file grows ahead of it, until the pages left and the image that the flush lets go cover the claims again.
 */
public final class FreeSpace {
    private final FreePages free;
    private final int reserveForDeletes;
    private int reservePages;
    private int claimedPages;
    private int imagePages;
    private int outgoingImagePages;
    private int fullAtPages;

    // About the work in progress.
    private int pageCountBefore;
    private int claimedBefore;
    private long peakDemand;
    private boolean hasOverdrawn;
    private boolean isKeepingBooks;
    private boolean hasKeptBooks;

    public FreeSpace(int pageCount, int reservePages) {
        this.free = new FreePages(pageCount);
        this.reserveForDeletes = reservePages;
        this.reservePages = reservePages;
    }

    void begin() {
        pageCountBefore = pageCount();
        claimedBefore = claimedPages;
        peakDemand = 0;
        hasOverdrawn = false;
        isKeepingBooks = false;
        hasKeptBooks = false;
    }

    /** Gives back {@code taken}, and forgets the pages that the work added to the file: some are holes. */
    void rollBack(PageSet taken) {
        taken.forEach(free::add);
        free.shrinkTo(pageCountBefore);
        claimedPages = claimedBefore;
    }

    /** Adds room to the reserve for a manifest, and for the next, which is written before the first is let go. */
    public void reserveForManifest(int pages) {
        reservePages = reserveForDeletes + 2 * pages;
    }

    /** Whether the file could not grow when it last tried. */
    public boolean isDiskFull() {
        return fullAtPages > 0;
    }

    public void noteDiskFull() {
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
        noteDemand(1);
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
        return claimedPages;
    }

    void claim(Purpose purpose) {
        hasOverdrawn |= !mayTake(purpose);
        claimedPages++;
        noteDemand(0);
    }

    void releaseClaim() {
        claimedPages--;
    }

    /** Claims have kept room for writing cached pages back, unless the work claimed more than it had a right to. */
    Purpose purposeOfWriteBack() {
        return hasOverdrawn ? Purpose.GROWING : Purpose.MAKING_ROOM;
    }

    private void noteDemand(int morePages) {
        peakDemand = Math.max(peakDemand, (long) occupiedPages() - imageCredit() + claimedPages + morePages);
    }

    /** Whether the work would have fitted in this file with no page cached, as its replay must. */
    public boolean fitsWithoutCache() {
        return peakDemand <= pageCount();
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
