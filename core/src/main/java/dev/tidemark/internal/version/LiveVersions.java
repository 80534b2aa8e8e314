package dev.tidemark.internal.version;

import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.page.PageCache;
import dev.tidemark.internal.page.PageSet;
import dev.tidemark.internal.page.PageWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * The versions that are not retired, oldest first, and the dead pages that they hold.
 *
 * <p>A dead page can be reached by an unbroken run of versions: from the first at or after its birth to the last before
 * its death. It is filed with the last, under the generation of the first. When a version retires, its pages pass to
 * the one before if that is still in the run, and are otherwise free. So an old snapshot holds only what it can see.
 */
public final class LiveVersions {
    /** Dead pages, by the generation of the first version that reaches them. */
    final class Graves implements PageWriter.Graveyard {
        private final Map<Long, PageSet> byFirstGeneration = new HashMap<>(4);
        private long pageCount;
        // Where the last page went, and the births that share it. A range delete buries thousands in a row.
        private long recentBornAfter = -1;
        private long recentGeneration = -1;
        private PageSet recent = NO_PAGES;

        @Override
        public void bury(int firstPage, int count, long birthGeneration) {
            if (birthGeneration <= recentBornAfter || birthGeneration > recentGeneration) {
                int first = firstEntryFrom(birthGeneration);
                recentBornAfter = first == 0 ? -1 : entries.get(first - 1).version.generation;
                recentGeneration = entries.get(first).version.generation;
                recent = byFirstGeneration.computeIfAbsent(recentGeneration, unused -> new PageSet());
            }
            if (PageCache.isCached(firstPage)) {
                recent.add(firstPage);
            } else {
                recent.addRun(firstPage, count);
                pageCount += count;
            }
        }

        private void inherit(long firstGeneration, PageSet pages) {
            pageCount += pages.size();
            byFirstGeneration.merge(firstGeneration, pages, PageSet::merge);
        }

        void forEachPage(IntConsumer action) {
            byFirstGeneration.values().forEach(pages -> pages.forEach(action));
        }
    }

    /** The newest version's graves are filled by the work that will succeed it. */
    private record Entry(Version version, Graves graves) {}

    private static final PageSet NO_PAGES = new PageSet();

    private final FreeSpace space;
    private final PageCache cache;
    private final List<Entry> entries = new ArrayList<>();

    public LiveVersions(FreeSpace space, PageCache cache, Version first) {
        this.space = space;
        this.cache = cache;
        add(first);
    }

    public Version newest() {
        return entries.get(entries.size() - 1).version;
    }

    /** Where the work that follows the newest version buries its pages. */
    public Graves pendingGraves() {
        return entries.get(entries.size() - 1).graves;
    }

    /** Forgets what was buried by work that rolled back. */
    public void clearPendingGraves() {
        entries.set(entries.size() - 1, new Entry(newest(), new Graves()));
    }

    public void add(Version version) {
        entries.add(new Entry(version, new Graves()));
    }

    /** Retires the unpinned versions before {@code visibleCommit}, and frees what only they could reach. */
    public void sweep(long visibleCommit) {
        int kept = 0;
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            if (entry.version.commit < visibleCommit && entry.version.tryRetire()) {
                bequeath(entry.graves, kept - 1);
            } else {
                entries.set(kept++, entry);
            }
        }
        while (entries.size() > kept) {
            entries.remove(entries.size() - 1);
        }
    }

    private void bequeath(Graves graves, int heir) {
        graves.byFirstGeneration.forEach((first, pages) -> {
            if (heir >= 0 && first <= entries.get(heir).version.generation) {
                entries.get(heir).graves.inherit(first, pages);
            } else {
                pages.forEach(space::free);
                pages.forEachCached(cache::free);
            }
        });
    }

    private int firstEntryFrom(long birthGeneration) {
        int low = 0;
        int high = entries.size() - 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (entries.get(middle).version.generation < birthGeneration) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** The dead pages that no later version reaches but {@code version} does. */
    public long pagesHeldBy(Version version) {
        for (Entry entry : entries) {
            if (entry.version == version) {
                return entry.graves.pageCount;
            }
        }
        return 0;
    }

    public long heldPages() {
        long held = 0;
        for (Entry entry : entries) {
            held += entry.graves.pageCount;
        }
        return held;
    }

    public void forEachHeldPage(IntConsumer action) {
        entries.forEach(entry -> entry.graves.forEachPage(action));
    }
}
