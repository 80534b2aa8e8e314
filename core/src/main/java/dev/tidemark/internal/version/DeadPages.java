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
final class DeadPages {
    /** The pages that share the first and the last version of their run, in a list for the last. */
    private static final class Grave {
        final long firstGeneration;
        final @Nullable Grave next;
        PageSet pages;

        Grave(long firstGeneration, PageSet pages, @Nullable Grave next) {
            this.firstGeneration = firstGeneration;
            this.pages = pages;
            this.next = next;
        }
    }

    private static final class Holder {
        /** More than this many graves are found through a map. Only that many open snapshots make that many. */
        private static final int MAX_SEARCHED = 8;

        final Version version;

        @Nullable
        Grave graves;

        long pageCount;
        private @Nullable Map<Long, Grave> byGeneration;

        Holder(Version version) {
            this.version = version;
        }

        Grave graveFor(long firstGeneration) {
            Grave found = byGeneration == null ? search(firstGeneration) : byGeneration.get(firstGeneration);
            if (found == null) {
                found = new Grave(firstGeneration, new PageSet(), graves);
                graves = found;
                if (byGeneration != null) {
                    byGeneration.put(firstGeneration, found);
                }
            }
            return found;
        }

        private @Nullable Grave search(long firstGeneration) {
            int searched = 0;
            for (Grave grave = graves; grave != null; grave = grave.next, searched++) {
                if (grave.firstGeneration == firstGeneration) {
                    return grave;
                }
            }
            if (searched >= MAX_SEARCHED) {
                Map<Long, Grave> all = new HashMap<>();
                for (Grave grave = graves; grave != null; grave = grave.next) {
                    all.put(grave.firstGeneration, grave);
                }
                byGeneration = all;
            }
            return null;
        }
    }

    private static final PageSet NO_PAGES = new PageSet();

    private final IntConsumer free;

    /** The last one's graves are filled by the work that will succeed it. */
    private final List<Holder> holders = new ArrayList<>();

    // Where the last page went, and the births that share it. A range delete buries thousands in a row.
    private long recentBornAfter;
    private long recentGeneration = -1;
    private PageSet recent = NO_PAGES;

    DeadPages(IntConsumer free) {
        this.free = free;
    }

    void add(Version version) {
        holders.add(new Holder(version));
        recentGeneration = -1;
    }

    void bury(int firstPage, int count, long birthGeneration) {
        Holder last = holders.get(holders.size() - 1);
        if (birthGeneration <= recentBornAfter || birthGeneration > recentGeneration) {
            int first = firstHolderFrom(birthGeneration);
            recentBornAfter = first == 0 ? -1 : holders.get(first - 1).version.generation;
            recentGeneration = holders.get(first).version.generation;
            recent = last.graveFor(recentGeneration).pages;
        }
        recent.addRun(firstPage, count);
        last.pageCount += count;
    }

    /** Forgets what was buried by work that rolled back. */
    void rollBack() {
        add(holders.remove(holders.size() - 1).version);
    }

    /** Frees what only the versions that have let go could reach. */
    void sweep(Predicate<Version> hasLetGo) {
        int kept = 0;
        for (int i = 0; i < holders.size(); i++) {
            Holder holder = holders.get(i);
            if (hasLetGo.test(holder.version)) {
                bequeath(holder, kept == 0 ? null : holders.get(kept - 1));
            } else {
                holders.set(kept++, holder);
            }
        }
        while (holders.size() > kept) {
            holders.remove(holders.size() - 1);
        }
        recentGeneration = -1;
    }

    private void bequeath(Holder holder, @Nullable Holder heir) {
        for (Grave grave = holder.graves; grave != null; grave = grave.next) {
            if (heir != null && grave.firstGeneration <= heir.version.generation) {
                heir.pageCount += grave.pages.size();
                Grave inherited = heir.graveFor(grave.firstGeneration);
                inherited.pages = PageSet.merge(inherited.pages, grave.pages);
            } else {
                grave.pages.forEach(free);
            }
        }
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
        for (Holder holder : holders) {
            if (holder.version == version) {
                return holder.pageCount;
            }
        }
        return 0;
    }

    long count() {
        long held = 0;
        for (Holder holder : holders) {
            held += holder.pageCount;
        }
        return held;
    }

    void forEach(IntConsumer action) {
        for (Holder holder : holders) {
            for (Grave grave = holder.graves; grave != null; grave = grave.next) {
                grave.pages.forEach(action);
            }
        }
    }
}
