package dev.tidemark.internal.page;

import static dev.tidemark.internal.page.MemoryPool.SLAB_PAGES;
import static dev.tidemark.internal.page.MemoryPool.SLAB_SHIFT;
import static dev.tidemark.internal.page.PageFormat.SIZE;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Off-heap buffers for pages that are not yet written, found by page number. Frames are handed out in order, so pages
 * allocated one after another lie side by side and go out in one write. The memory goes back to the pool once they are written.
 */
public final class Frames {
    private static final int KEPT_TABLE_FRAMES = 1024;

    private final MemoryPool.Share memory;
    private final List<ByteBuffer> slabs = new ArrayList<>();
    private int[] pageOfFrame = new int[SLAB_PAGES];
    /** An open-addressed table of frame numbers plus one, at most half full. */
    private int[] table = new int[2 * SLAB_PAGES];

    private int count;

    public Frames(MemoryPool.Share memory) {
        this.memory = memory;
    }

    public int count() {
        return count;
    }

    int add(int page) {
        if (count == slabs.size() * SLAB_PAGES) {
            slabs.add(memory.take());
        }
        if (count == pageOfFrame.length) {
            growTable();
        }
        pageOfFrame[count] = page;
        table[slotOf(page)] = count + 1;
        return count++;
    }

    /** Points {@code view} at a frame that stands for no page of the file. Its bytes are undefined. */
    public void addUnplaced(PageView view) {
        int frame = add(count);
        view.pointAt(buffer(frame), base(frame), 0, 0);
    }

    private void growTable() {
        int[] pages = Arrays.copyOf(pageOfFrame, 2 * count);
        table = new int[4 * count];
        pageOfFrame = pages;
        for (int frame = 0; frame < count; frame++) {
            table[slotOf(pageOfFrame[frame])] = frame + 1;
        }
    }

    /** The frame that holds {@code page}, or -1. */
    int find(int page) {
        return table[slotOf(page)] - 1;
    }

    private int slotOf(int page) {
        int mask = table.length - 1;
        int slot = (page * 0x9E3779B1) >>> Integer.numberOfLeadingZeros(mask);
        while (table[slot] != 0 && pageOfFrame[table[slot] - 1] != page) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    int page(int frame) {
        return pageOfFrame[frame];
    }

    ByteBuffer buffer(int frame) {
        return slabs.get(frame >>> SLAB_SHIFT);
    }

    int base(int frame) {
        return (frame & (SLAB_PAGES - 1)) * SIZE;
    }

    /** Seals and writes every frame, then forgets them. */
    void writeTo(PageFile file, long generation) {
        int runStart = 0;
        for (int frame = 0; frame < count; frame++) {
            PageFormat.seal(buffer(frame), base(frame), page(frame), generation);
            int next = frame + 1;
            if (next == count || base(next) == 0 || page(next) != page(frame) + 1) {
                file.write(page(runStart), next - runStart, buffer(runStart), base(runStart));
                runStart = next;
            }
        }
        clear();
    }

    /** Newest first, so that no probe sequence is broken before it is followed. */
    public void clear() {
        while (count > 0) {
            table[slotOf(pageOfFrame[--count])] = 0;
        }
        while (!slabs.isEmpty()) {
            memory.give(slabs.remove(slabs.size() - 1));
        }
        if (pageOfFrame.length > KEPT_TABLE_FRAMES) {
            pageOfFrame = new int[SLAB_PAGES];
            table = new int[2 * SLAB_PAGES];
        }
    }
}
