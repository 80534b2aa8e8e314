package dev.tidemark.internal.store;

import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.page.PageSet;
import dev.tidemark.internal.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/** The headers that a newer one has replaced, and whose pages are kept while a reader outside the store holds them. */
final class EarlierHeaders {
    static final long MIN_USABLE_BYTES = 4 << 20;

    private static final long RECHECK_NANOS = 100_000_000;

    /** Several sequences name one version if ids were reserved between two flushes. */
    private record Kept(long firstSequence, long lastSequence, Version version, PageSet ownPages) {}

    private final DiskFile file;
    private final FreeSpace space;
    private final LongSupplier usableBytes;
    private final List<Kept> kept = new ArrayList<>();
    private long nextSequence;
    private long checkedNanos;

    EarlierHeaders(DiskFile file, FreeSpace space, LongSupplier usableBytes) {
        this.usableBytes = usableBytes;
        this.file = file;
        this.space = space;
    }

    /** {@code ownPages} are those that only the header used. The first that is added stands for all before it too. */
    void add(long lastSequence, Version version, PageSet ownPages) {
        kept.add(new Kept(nextSequence, lastSequence, version, ownPages));
        nextSequence = lastSequence + 1;
        release(false);
        recheck();
    }

    /** No reader may stop a writer, so a disk that is nearly full takes their pages. They check each page that they read. */
    void recheck() {
        if (!kept.isEmpty()) {
            boolean isDiskShort = space.isDiskFull() || usableBytes.getAsLong() < MIN_USABLE_BYTES;
            if (isDiskShort || System.nanoTime() - checkedNanos > RECHECK_NANOS) {
                release(isDiskShort);
            }
        }
    }

    void release(boolean evenIfHeld) {
        checkedNanos = System.nanoTime();
        for (Kept header : List.copyOf(kept)) {
            if (evenIfHeld || !file.isHeaderHeld(header.firstSequence, header.lastSequence)) {
                header.ownPages.forEach(space::free);
                header.version.keepForCrash(false);
                kept.remove(header);
            }
        }
    }

    boolean isEmpty() {
        return kept.isEmpty();
    }

    long pageCount() {
        return kept.isEmpty()
                ? 0
                : kept.stream().mapToLong(header -> header.ownPages.size()).sum();
    }

    void forEachPage(IntConsumer action) {
        kept.forEach(header -> header.ownPages.forEach(action));
    }
}
