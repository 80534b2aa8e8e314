package dev.tidemark.internal.page;

import static dev.tidemark.internal.page.PageFormat.SIZE;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Off-heap pages that are not in the file yet, because commits keep rewriting them. They have negative numbers, and are
 * born, read and freed as any page is. Writing one back copies it to a page of the file, so no reader's page ever moves.
 *
 * <p>Only the writer calls it, except for {@link #tryRead}.
 */
public final class PageCache {
    private static final int SLAB_SHIFT = 6;
    private static final int SLAB_PAGES = 1 << SLAB_SHIFT;

    private final FreePages slots = new FreePages(0);
    private volatile ByteBuffer[] slabs = {};

    public static boolean isCached(int page) {
        return page < 0;
    }

    /** Returns false unless that generation of the page is here. */
    boolean tryRead(int page, long generation, PageView view) {
        ByteBuffer[] current = slabs;
        int slab = ~page >>> SLAB_SHIFT;
        if (slab >= current.length || PageFormat.generation(current[slab], base(page)) != generation) {
            return false;
        }
        view.pointAt(current[slab], base(page), page, generation);
        return true;
    }

    private static int base(int page) {
        return (~page & (SLAB_PAGES - 1)) * SIZE;
    }

    /** Points {@code view} at a new page, whose bytes are undefined. */
    void create(long generation, PageView view) {
        if (size() == slabs.length * SLAB_PAGES) {
            ByteBuffer[] grown = Arrays.copyOf(slabs, slabs.length + 1);
            grown[slabs.length] = ByteBuffer.allocateDirect(SLAB_PAGES * SIZE);
            slabs = grown;
        }
        int page = ~slots.take();
        view.pointAt(slabs[~page >>> SLAB_SHIFT], base(page), page, generation);
        PageFormat.setGeneration(view.buffer, view.base, generation);
    }

    /** Harmless if the page is free already. */
    public void free(int page) {
        slots.add(~page);
    }

    boolean isFree(int page) {
        return slots.contains(~page);
    }

    /** The pages that some version reaches. */
    int size() {
        return slots.pageCount() - slots.size();
    }
}
