package dev.tidemark.internal.page;

import dev.tidemark.StoreFullException;
import java.util.Arrays;
import java.util.BitSet;

/** A set of free page or block numbers below a count that can grow. It hands them out lowest first. */
public final class FreeList {
    /** Page numbers are ints, which limits a store to just under 8 TiB. */
    static final int MAX_PAGES = Integer.MAX_VALUE - 1024;

    private final BitSet occupiedWords = new BitSet();
    private long[] words = new long[16];
    private int size;
    private int pageCount;

    public FreeList(int pageCount) {
        this.pageCount = pageCount;
    }

    /** Takes the lowest free page, or a new one if there is none. */
    public int take() {
        if (size == 0) {
            return extend();
        }
        int word = occupiedWords.nextSetBit(0);
        int page = word * Long.SIZE + Long.numberOfTrailingZeros(words[word]);
        remove(page);
        return page;
    }

    int extend() {
        if (pageCount == MAX_PAGES) {
            throw new StoreFullException("The store has reached its limit of 8 TiB");
        }
        return pageCount++;
    }

    public void remove(int page) {
        words[page >>> 6] &= ~(1L << page);
        size--;
        if (words[page >>> 6] == 0) {
            occupiedWords.clear(page >>> 6);
        }
    }

    /** Harmless if the page is free already. */
    public void add(int page) {
        int word = page >>> 6;
        if (word >= words.length) {
            words = Arrays.copyOf(words, Math.max(word + 1, words.length * 2));
        }
        if (words[word] == 0) {
            occupiedWords.set(word);
        }
        if (!contains(page)) {
            words[word] |= 1L << page;
            size++;
        }
    }

    public boolean contains(int page) {
        return page >>> 6 < words.length && (words[page >>> 6] & (1L << page)) != 0;
    }

    /** Forgets the pages added since there were {@code earlierCount}. */
    void shrinkTo(int earlierCount) {
        for (int page = earlierCount; page < pageCount; page++) {
            if (contains(page)) {
                remove(page);
            }
        }
        pageCount = earlierCount;
    }

    public int size() {
        return size;
    }

    int pageCount() {
        return pageCount;
    }

    BitSet toBitSet() {
        return BitSet.valueOf(words);
    }
}
