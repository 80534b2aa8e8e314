package dev.tidemark.internal.store;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.PageChain;
import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.page.PageSet;
import dev.tidemark.internal.version.LiveVersions;
import dev.tidemark.internal.version.Version;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The headers that a newer one has replaced, and whose pages are kept while a reader outside the store holds them. */
final class EarlierHeaders {
    static final long MIN_USABLE_BYTES = 4 << 20;

    private static final long RECHECK_NANOS = 100_000_000;

    /** The manifest of headers that no later one lists. Their readers may see any page. */
    private static final int UNKNOWN = 0;

    private record Kept(Header.Earlier header, Version version, PageSet ownPages) {}

    private final DiskFile file;
    private final FreeSpace space;
    private final LongSupplier usableBytes;
    private final List<Kept> kept = new ArrayList<>();
    private long nextSequence;
    private long checkedNanos;

    EarlierHeaders(DiskFile file, FreeSpace space, LongSupplier usableBytes, long newestSequence) {
        nextSequence = newestSequence;
        this.usableBytes = usableBytes;
        this.file = file;
        this.space = space;
    }

    /**
     * For an opening. A manifest counts the pages of earlier headers as free, though their readers may have outlived the
     * last writer. This takes those pages out of {@code free}, and has a version for each such header hold them.
     */
    void adopt(Header newest, BitSet free, PageFile pages, Deltas deltas, LiveVersions versions) {
        List<Header.Earlier> held =
                withGaps(newest).stream().filter(this::isHeld).toList();
        List<BitSet> reached =
                held.stream().map(header -> reachedBy(header, pages)).toList();
        for (int i = 0; i < held.size(); i++) {
            Version version = new Version(-1, held.get(i).manifest().generation(), Catalog.EMPTY, 0, pages, deltas);
            version.keepForCrash(true);
            versions.add(version);
            kept.add(new Kept(held.get(i), version, new PageSet()));

            // A dead page is filed with the last version that reaches it, as born with the first.
            BitSet lastHere = (BitSet) reached.get(i).clone();
            reached.subList(i + 1, held.size()).forEach(lastHere::andNot);
            for (int first = 0; first <= i; first++) {
                long birth = held.get(first).manifest().generation();
                lastHere.stream()
                        .filter(reached.get(first)::get)
                        .filter(free::get)
                        .forEach(page -> {
                            free.clear(page);
                            versions.dispose(page, 1, birth);
                        });
            }
        }
    }

    /** Covers every sequence before the newest. A gap takes the generation that follows it, which is high enough. */
    private static List<Header.Earlier> withGaps(Header newest) {
        List<Header.Earlier> all = new ArrayList<>();
        long next = 1;
        for (Header.Earlier listed : newest.earlier()) {
            all.add(gap(next, listed.firstSequence(), listed.manifest(), listed.pageCount()));
            all.add(listed);
            next = listed.lastSequence() + 1;
        }
        all.add(gap(next, newest.sequence(), newest.manifest(), newest.pageCount()));
        return all;
    }

    private static Header.Earlier gap(long from, long before, PageChain following, int pageCount) {
        return new Header.Earlier(from, before - 1, new PageChain(UNKNOWN, following.generation()), pageCount);
    }

    /** The pages that a header's manifest does not call free, and its own. */
    private static BitSet reachedBy(Header.Earlier header, PageFile pages) {
        BitSet reached = new BitSet();
        reached.set(0, header.pageCount());
        if (header.manifest().firstPage() != UNKNOWN) {
            try {
                PageSet own = new PageSet();
                byte[] manifest = header.manifest().read(pages::reread, own::add);
                reached.andNot(Manifest.decode(manifest, header.pageCount()).free());
                own.forEach(reached::set);
            } catch (CorruptStoreException reused) {
                // A full disk took its pages. The store does not need them.
            }
        }
        return reached;
    }

    private boolean isHeld(Header.Earlier header) {
        return header.firstSequence() <= header.lastSequence()
                && file.isHeaderHeld(header.firstSequence(), header.lastSequence());
    }

    /** What the header after {@code outgoing} lists. A reader can still take hold of that one. */
    List<Header.Earlier> listAfter(Header outgoing) {
        Header.Earlier last =
                new Header.Earlier(nextSequence, outgoing.sequence(), outgoing.manifest(), outgoing.pageCount());
        return Stream.concat(kept.stream().map(Kept::header), Stream.of(last)).toList();
    }

    /** {@code ownPages} are those that only the header used. */
    void add(Header.Earlier outgoing, Version version, PageSet ownPages) {
        kept.add(new Kept(outgoing, version, ownPages));
        nextSequence = outgoing.lastSequence() + 1;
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
        for (Kept earlier : List.copyOf(kept)) {
            if (evenIfHeld || !isHeld(earlier.header)) {
                earlier.ownPages.forEach(space::free);
                earlier.version.keepForCrash(false);
                kept.remove(earlier);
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
