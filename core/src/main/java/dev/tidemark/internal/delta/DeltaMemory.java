package dev.tidemark.internal.delta;

import dev.tidemark.internal.page.FreeList;
import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.internal.page.PageFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A buddy allocator in slabs of the pool. An address is a block's place in units of 128 bytes, and then three bits for its
 * order: a block of order n has 2<sup>n</sup> units. Only the writer calls it, except for {@link #slabOf}.
 */
final class DeltaMemory {
    static final int NONE = -1;

    private static final int UNIT_SHIFT = 7;
    private static final int LINE_SHIFT = UNIT_SHIFT - 1;
    private static final int ORDER_BITS = 3;
    private static final int SLAB_ORDER = MemoryPool.SLAB_SHIFT + 5;
    /** What an address can reach. */
    private static final long MAX_BYTES = 16L << 30;

    private final MemoryPool.Share share;
    /** The free blocks of each order, by number. The last has the slabs that are not held. */
    private final FreeList[] free = new FreeList[SLAB_ORDER + 1];

    private volatile @Nullable ByteBuffer[] slabs = {};
    private long usedBytes;
    /** By page number modulo the length: an address that counts in half units. A wrong one only wastes a fetch. */
    private int[] hints = {0};

    DeltaMemory(MemoryPool.Share share) {
        this.share = share;
        Arrays.setAll(free, order -> new FreeList(0));
    }

    long usedBytes() {
        return usedBytes;
    }

    long allowedBytes() {
        return Math.min(MAX_BYTES, (long) share.allowancePages() * PageFormat.SIZE);
    }

    static int sizeOf(int address) {
        return address == NONE ? 0 : 1 << (UNIT_SHIFT + (address & ((1 << ORDER_BITS) - 1)));
    }

    static int offsetOf(int address) {
        return ((address >>> ORDER_BITS) & ((1 << SLAB_ORDER) - 1)) << UNIT_SHIFT;
    }

    /** Null if the block was freed, and its slab given back. */
    @Nullable
    ByteBuffer slabOf(int address) {
        @Nullable ByteBuffer[] held = slabs;
        int number = address >>> (ORDER_BITS + SLAB_ORDER);
        return number < held.length ? held[number] : null;
    }

    /** Notes the cache line that a leaf's next entry goes to. The table follows the number of deltas. */
    void hint(int page, int address, int usedBytes, int liveDeltas) {
        if (liveDeltas > hints.length || liveDeltas < hints.length / 8) {
            hints = new int[2 * Integer.highestOneBit(liveDeltas)];
        }
        int line = Math.min(usedBytes + Entry.KEY, sizeOf(address) - 1) >>> LINE_SHIFT;
        hints[page & (hints.length - 1)] = address + (((address >>> ORDER_BITS) + line) << ORDER_BITS);
    }

    /** Reads the first or the last line of a leaf's entries, without waiting for its {@link Delta}. Any thread. */
    int touch(int page, boolean isLast) {
        int[] known = hints;
        int hint = known[page & (known.length - 1)];
        ByteBuffer slab = slabOf(hint >>> 1);
        int last = ((hint >>> ORDER_BITS) & ((2 << SLAB_ORDER) - 1)) << LINE_SHIFT;
        return slab == null ? 0 : slab.get(isLast ? last : last & -sizeOf(hint));
    }

    /** Never fails: the caller keeps within {@link #allowedBytes}. At most 16 KiB. */
    int allocate(int bytes) {
        int order = Integer.SIZE - Integer.numberOfLeadingZeros((bytes - 1) >>> UNIT_SHIFT);
        int address = (take(order) << (order + ORDER_BITS)) | order;
        usedBytes += sizeOf(address);
        return address;
    }

    /** Halves the smallest free block that is large enough. */
    private int take(int wanted) {
        int order = wanted;
        while (order < SLAB_ORDER && free[order].size() == 0) {
            order++;
        }
        int block = free[order].take();
        if (order == SLAB_ORDER) {
            if (block == slabs.length) {
                slabs = Arrays.copyOf(slabs, 2 * block + 1);
            }
            slabs[block] = share.take();
        }
        while (order > wanted) {
            block *= 2;
            free[--order].add(block + 1);
        }
        return block;
    }

    void free(int address) {
        usedBytes -= sizeOf(address);
        int order = address & ((1 << ORDER_BITS) - 1);
        int block = address >>> (order + ORDER_BITS);
        for (; order < SLAB_ORDER && free[order].contains(block ^ 1); order++, block >>>= 1) {
            free[order].remove(block ^ 1);
        }
        free[order].add(block);
        if (order == SLAB_ORDER) {
            share.give(Objects.requireNonNull(slabs[block]));
            slabs[block] = null;
            hints = usedBytes == 0 ? new int[1] : hints;
        }
    }

    /** A reader that races with this finds out after its read that the store has closed. */
    void close() {
        @Nullable ByteBuffer[] held = slabs;
        slabs = new ByteBuffer[0];
        Arrays.stream(held).filter(Objects::nonNull).forEach(share::give);
    }
}
