package dev.tidemark.internal.page;

import java.util.function.IntConsumer;

/**
 * Which of the writer's new pages go to the {@link PageCache}. A cached page's parent is always cached, so a tree's root
 * tells whether it has any.
 */
final class Caching {
    /** Only a new piece of work returns to {@code ON}, since a private inner page of the file must never get a cached child. */
    private enum Mode {
        ON,
        /** Stopped, but for the tree that is changing: it has cached pages, and gets more until it is written back. */
        LINGERING,
        OFF
    }

    private static final int RECENT_PAGES = 256;

    private final PageCache cache;
    private final int budgetPages;

    /** Some of the pages written last, each at its number modulo the length. */
    private final int[] recentlyWritten = new int[RECENT_PAGES];

    private PageSet unfinished = new PageSet();
    private Mode mode = Mode.OFF;

    Caching(PageCache cache, int budgetPages) {
        this.cache = cache;
        this.budgetPages = budgetPages;
    }

    void begin() {
        mode = isFull() ? Mode.OFF : Mode.ON;
    }

    private boolean isFull() {
        return cache.size() >= budgetPages;
    }

    void rollBack(PageSet taken) {
        taken.forEachCached(cache::free);
        unfinished = new PageSet();
    }

    void startChange(int rootPage) {
        if (mode != Mode.ON) {
            mode = PageCache.isCached(rootPage) ? Mode.LINGERING : Mode.OFF;
        }
    }

    void stop() {
        mode = Mode.OFF;
    }

    /** Stops if the cache is full, and returns whether it has stopped. */
    boolean stopIfFull() {
        if (isFull()) {
            stop();
        }
        return mode != Mode.ON;
    }

    boolean isOn() {
        return mode != Mode.OFF;
    }

    boolean isOverBudget() {
        return isOn() && isFull();
    }

    void noteWritten(int page) {
        recentlyWritten[page % RECENT_PAGES] = page;
    }

    boolean isHot(int page) {
        return PageCache.isCached(page) || recentlyWritten[page % RECENT_PAGES] == page;
    }

    void create(long generation, PageView view) {
        cache.create(generation, view);
        unfinished.add(view.page());
    }

    /** Passes on the pages created since the last call that are still in use. */
    void finishPages(IntConsumer finisher) {
        unfinished.forEachCached(page -> {
            if (!cache.isFree(page)) {
                finisher.accept(page);
            }
        });
        unfinished = new PageSet();
    }
}
