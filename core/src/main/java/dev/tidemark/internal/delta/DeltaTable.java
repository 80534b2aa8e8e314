package dev.tidemark.internal.delta;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a delta by its page's number. Any thread may {@link #get}. Its memory follows the deltas, not the file. */
final class DeltaTable {
    private static final int CHUNK_SHIFT = 6;
    private static final int CHUNK_MASK = (1 << CHUNK_SHIFT) - 1;
    // On the heap.
    private static final int CHUNK_BYTES = 272;
    static final int DELTA_BYTES = 96;

    private static final VarHandle DELTA = MethodHandles.arrayElementVarHandle(Delta[].class);

    private volatile @Nullable Delta[] @Nullable [] chunks = {};
    private long heapBytes;

    @Nullable
    Delta get(int page) {
        @Nullable Delta[] @Nullable [] all = chunks;
        @Nullable Delta[] chunk = page >>> CHUNK_SHIFT < all.length ? all[page >>> CHUNK_SHIFT] : null;
        return chunk == null ? null : (Delta) DELTA.getAcquire(chunk, page & CHUNK_MASK);
    }

    void put(int page, Delta delta) {
        int number = page >>> CHUNK_SHIFT;
        if (number >= chunks.length) {
            chunks = Arrays.copyOf(chunks, number + number / 4 + 1);
        }
        if (chunks[number] == null) {
            chunks[number] = new Delta[CHUNK_MASK + 1];
            heapBytes += CHUNK_BYTES;
        }
        DELTA.setRelease(chunks[number], page & CHUNK_MASK, delta);
        heapBytes += DELTA_BYTES;
    }

    void remove(int page) {
        @Nullable Delta[] chunk = Objects.requireNonNull(chunks[page >>> CHUNK_SHIFT]);
        chunk[page & CHUNK_MASK] = null;
        heapBytes -= DELTA_BYTES;
        for (Delta other : chunk) {
            if (other != null) {
                return;
            }
        }
        chunks[page >>> CHUNK_SHIFT] = null;
        heapBytes -= CHUNK_BYTES;
    }

    Stream<Delta> all() {
        return Arrays.stream(chunks)
                .filter(Objects::nonNull)
                .flatMap(Arrays::stream)
                .filter(Objects::nonNull);
    }

    long heapBytes() {
        return heapBytes;
    }

    void clear() {
        chunks = new Delta[0][];
    }
}
