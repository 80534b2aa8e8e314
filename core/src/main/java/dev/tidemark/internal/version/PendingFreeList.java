package dev.tidemark.internal.version;

import dev.tidemark.internal.page.PageSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Pages that the newest version no longer uses, and the versions that still hold them, oldest first.
 *
 * <p>A dead page can be reached by an unbroken run of versions: from the first at or after its birth to the last before
 * its death. It is filed with the last, under the generation of the first. When a version lets go, its pages pass to the
 * one before if that is still in the run, and are otherwise free. So an old snapshot holds only what it can see.
 */
final class PendingFreeList {
    private static final class Holder {
        final Version version;
        /** By the generation of the first version that reaches them. */
        Map<Long, PageSet> pages = Map.of();

        long pageCount;

        Holder(Version version) {
            this.version = version;
        }

        Map<Long, PageSet> editPages() {
            pages = pages.isEmpty() ? new HashMap<>() : pages;
            return pages;
        }
    }

    private final IntConsumer free;
    /** The last one's pages are added by the work that will succeed it. */
    private final List<Holder> holders = new ArrayList<>();

    // Where the last page went, and the births that share it. A range delete frees thousands in a row.
    private long recentBornAfter;
    private long recentGeneration = -1;
    private PageSet recent = new PageSet();

    PendingFreeList(IntConsumer free) {
        this.free = free;
    }

    void add(Version version) {
        holders.add(new Holder(version));
        recentGeneration = -1;
    }

    void defer(int firstPage, int count, long birthGeneration) {
        Holder last = holders.get(holders.size() - 1);
        if (birthGeneration <= recentBornAfter || birthGeneration > recentGeneration) {
            int first = firstHolderFrom(birthGeneration);
            recentBornAfter = first == 0 ? -1 : holders.get(first - 1).version.generation;
            recentGeneration = holders.get(first).version.generation;
            recent = last.editPages().computeIfAbsent(recentGeneration, unused -> new PageSet());
        }
        recent.addRun(firstPage, count);
        last.pageCount += count;
    }

    /** Forgets the pages of work that rolled back. */
    void rollBack() {
        add(holders.remove(holders.size() - 1).version);
    }

    /** Frees what only the versions that have let go could reach. */
    void sweep(Predicate<Version> hasLetGo) {
        int kept = 0;
        for (int i = 0; i < holders.size(); i++) {
            Holder holder = holders.get(i);
            if (!hasLetGo.test(holder.version)) {
                holders.set(kept++, holder);
            } else if (holder.pageCount > 0) {
                handOn(holder, kept == 0 ? null : holders.get(kept - 1));
            }
        }
        while (holders.size() > kept) {
            holders.remove(holders.size() - 1);
        }
        recentGeneration = -1;
    }

    private void handOn(Holder holder, @Nullable Holder earlier) {
        holder.pages.forEach((firstGeneration, pages) -> {
            if (earlier != null && firstGeneration <= earlier.version.generation) {
                earlier.pageCount += pages.size();
                earlier.editPages().merge(firstGeneration, pages, PageSet::merge);
            } else {
                pages.forEach(free);
            }
        });
    }

    private int firstHolderFrom(long birthGeneration) {
        int low = 0;
        int high = holders.size() - 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (holders.get(middle).version.generation < birthGeneration) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    boolean hasNoHolder() {
        return holders.isEmpty();
    }

    /** Those that no later version reaches but {@code version} does. */
    long countHeldBy(Version version) {
        for (int i = 0; i < holders.size(); i++) {
            if (holders.get(i).version == version) {
                return holders.get(i).pageCount;
            }
        }
        return 0;
    }

    long count() {
        long held = 0;
        for (int i = 0; i < holders.size(); i++) {
            held += holders.get(i).pageCount;
        }
        return held;
    }

    void forEach(IntConsumer action) {
        holders.forEach(holder -> holder.pages.values().forEach(pages -> pages.forEach(action)));
    }
}
