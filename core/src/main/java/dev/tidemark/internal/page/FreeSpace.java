package dev.tidemark.internal.page;

import dev.tidemark.StoreFullException;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The pages that nothing can reach, handed out lowest first. Every free page has been written before, so writing it
 * needs no new space on the disk. The last few are a reserve, which lets deletes and flushes work on a full disk.
 */
public final class FreeSpace {
    /** Page numbers are ints, which limits a store to just under 8 TiB. */
    static final int MAX_PAGES = Integer.MAX_VALUE - 1024;

    private final int reserveForDeletes;
    private int reservePages;
    private int claimedPages;
    private long peakDemand;
    private int fullAtPages;
    private final BitSet occupiedWords = new BitSet();
    private long[] words = new long[16];
    private int freePages;
    private int pageCount;

    public FreeSpace(int pageCount, BitSet free, int reservePages) {
        this.pageCount = pageCount;
        this.reserveForDeletes = reservePages;
        this.reservePages = reservePages;
        free.stream().forEach(this::free);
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
        fullAtPages = pageCount;
    }

    /** For a file that has just grown. Growing back to where it was refused proves nothing. */
    public void noteGrowth() {
        if (pageCount > fullAtPages) {
            fullAtPages = 0;
        }
    }

    int reserveForDeletes() {
        return reserveForDeletes;
    }

    /** Takes a free page, or a new one at the end of the file. */
    int allocate(boolean mayUseReserve) {
        noteDemand(1);
        if (mayUseReserve ? freePages == 0 : sparePages() <= 0) {
            return extend();
        }
        int word = occupiedWords.nextSetBit(0);
        int page = word * Long.SIZE + Long.numberOfTrailingZeros(words[word]);
        take(page);
        return page;
    }

    int extend() {
        if (pageCount == MAX_PAGES) {
            throw new StoreFullException("The store has reached its limit of 8 TiB");
        }
        return pageCount++;
    }

    private void take(int page) {
        words[page >>> 6] &= ~(1L << page);
        freePages--;
        if (words[page >>> 6] == 0) {
            occupiedWords.clear(page >>> 6);
        }
    }

    public void free(int page) {
        int word = page >>> 6;
        if (word >= words.length) {
            words = Arrays.copyOf(words, Math.max(word + 1, words.length * 2));
        }
        if (words[word] == 0) {
            occupiedWords.set(word);
        }
        if (!isFree(page)) {
            words[word] |= 1L << page;
            freePages++;
        }
    }

    boolean isFree(int page) {
        return page >>> 6 < words.length && (words[page >>> 6] & (1L << page)) != 0;
    }

    /** Gives back {@code taken}, and forgets the pages added since there were {@code earlierCount}: some are holes. */
    void undo(PageSet taken, int earlierCount) {
        taken.forEach(this::free);
        for (int page = earlierCount; page < pageCount; page++) {
            if (isFree(page)) {
                take(page);
            }
        }
        pageCount = earlierCount;
    }

    /** The free pages beyond the reserve and the claims; negative if those are short. */
    public int sparePages() {
        return freePages - reservePages - claimedPages;
    }

    /** Each cached page of the newest trees claims a free one, so that a flush finds room to write it back. */
    public int claimedPages() {
        return claimedPages;
    }

    void setClaimedPages(int count) {
        claimedPages = count;
        noteDemand(0);
    }

    private void noteDemand(int morePages) {
        peakDemand = Math.max(peakDemand, (long) occupiedPages() + claimedPages + morePages);
    }

    void forgetPeak() {
        peakDemand = 0;
    }

    /** Whether the work since {@link #forgetPeak} would have fitted in this file with no page cached, as a replay must. */
    public boolean fitsWithoutCache() {
        return peakDemand <= pageCount;
    }

    /** The pages that are in use, or dead but still held. */
    public int occupiedPages() {
        return pageCount - freePages;
    }

    /** One more than the highest page ever handed out. */
    public int pageCount() {
        return pageCount;
    }

    public BitSet toBitSet() {
        return BitSet.valueOf(words);
    }
}
