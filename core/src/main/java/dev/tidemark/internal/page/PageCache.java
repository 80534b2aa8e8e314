package dev.tidemark.internal.page;

import static dev.tidemark.internal.page.MemoryPool.SLAB_PAGES;
import static dev.tidemark.internal.page.MemoryPool.SLAB_SHIFT;
import static dev.tidemark.internal.page.PageFormat.SIZE;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Off-heap pages that are not in the file yet, because commits keep rewriting them. They have negative numbers, and are
 * born, read and freed as any page is. Writing one back copies it to a page of the file, so no reader's page ever moves.
 *
 * <p>Only the writer calls it, except for {@link #tryRead}.
 */
public final class PageCache {
    private final MemoryPool.Share memory;
    private final FreePages slots = new FreePages(0);
    private final BitSet emptySlabs = new BitSet();
    private volatile @Nullable ByteBuffer[] slabs = {};
    private int[] pagesInSlab = {};

    PageCache(MemoryPool.Share memory) {
        this.memory = memory;
    }

    public static boolean isCached(int page) {
        return page < 0;
    }

    /** Returns false unless that generation of the page is here. */
    boolean tryRead(int page, long generation, PageView view) {
        @Nullable ByteBuffer[] current = slabs;
        int number = ~page >>> SLAB_SHIFT;
        ByteBuffer slab = number < current.length ? current[number] : null;
        if (slab == null || PageFormat.generation(slab, base(page)) != generation) {
            return false;
        }
        view.pointAt(slab, base(page), page, generation);
        return true;
    }

    private static int base(int page) {
        return (~page & (SLAB_PAGES - 1)) * SIZE;
    }

    /** Points {@code view} at a new page, whose bytes are undefined. */
    void create(long generation, PageView view) {
        int page = ~slots.take();
        int number = ~page >>> SLAB_SHIFT;
        if (number == pagesInSlab.length) {
            pagesInSlab = Arrays.copyOf(pagesInSlab, 2 * number + 1);
            slabs = Arrays.copyOf(slabs, 2 * number + 1);
        }
        ByteBuffer slab = slabs[number];
        if (slab == null) {
            slab = memory.take();
            slabs[number] = slab;
        }
        if (pagesInSlab[number]++ == 0) {
            emptySlabs.clear(number);
        }
        view.pointAt(slab, base(page), page, generation);
        PageFormat.setGeneration(slab, view.base, generation);
    }

    /** Harmless if the page is free already. */
    public void free(int page) {
        if (!isFree(page)) {
            slots.add(~page);
            if (--pagesInSlab[~page >>> SLAB_SHIFT] == 0) {
                emptySlabs.set(~page >>> SLAB_SHIFT);
            }
        }
    }

    boolean isFree(int page) {
        return slots.contains(~page);
    }

    /** Another store may fill them at once, so the writer must be between changes. */
    public void giveBackEmptySlabs() {
        for (int number = emptySlabs.nextSetBit(0); number >= 0; number = emptySlabs.nextSetBit(number + 1)) {
            memory.give(Objects.requireNonNull(slabs[number]));
            slabs[number] = null;
        }
        emptySlabs.clear();
    }

    /** A reader that races with this finds out after its read that the store has closed. */
    void close() {
        @Nullable ByteBuffer[] held = slabs;
        slabs = new ByteBuffer[0];
        Arrays.stream(held).filter(Objects::nonNull).forEach(memory::give);
    }

    /** The pages that some version reaches. */
    public int size() {
        return slots.pageCount() - slots.size();
    }
}
