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

    private final PageCache cache;
    private final MemoryPool.Share memory;
    private final int maxPages;

    /** Some of the leaves used last, each at its number modulo the length. */
    private final int[] recent;

    // Slots, which are the complements of page numbers.
    private PageSet taken = new PageSet();
    private PageSet unfinished = new PageSet();

    private Mode mode = Mode.OFF;
    private boolean isBuffer;

    Caching(PageFile file, PageLimits limits) {
        cache = file.cache();
        memory = file.memory();
        maxPages = limits.cachedPages();
        recent = new int[limits.hotLeaves()];
    }

    void begin() {
        taken = new PageSet();
        mode = isFull() ? Mode.OFF : Mode.ON;
    }

    /** The most that the cache should hold now. */
    int roomPages() {
        return Math.min(maxPages, memory.allowancePages());
    }

    private boolean isFull() {
        return cache.size() >= roomPages();
    }

    void rollBack() {
        taken.forEach(slot -> cache.free(~slot));
        cache.giveBackEmptySlabs();
        taken = new PageSet();
        unfinished = new PageSet();
    }

    void startChange(int rootPage, boolean inBuffer) {
        isBuffer = inBuffer;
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

    /** Leaves stop a little early, since running out altogether means writing a whole tree back at once. */
    boolean wants(boolean isInner, boolean isHot) {
        return mode != Mode.OFF && (isInner || ((isHot || isBuffer) && cache.size() < roomPages() * 7L / 8));
    }

    boolean isOverBudget() {
        return mode != Mode.OFF && isFull();
    }

    void noteUsed(int page) {
        recent[page % recent.length] = page;
    }

    boolean isHot(int page) {
        return PageCache.isCached(page) || recent[page % recent.length] == page;
    }

    void create(long generation, PageView view) {
        cache.create(generation, view);
        taken.add(~view.page());
        unfinished.add(~view.page());
    }

    /** Passes on the pages created since the last call that are still in use. */
    void finishPages(IntConsumer finisher) {
        unfinished.forEach(slot -> {
            if (!cache.isFree(~slot)) {
                finisher.accept(~slot);
            }
        });
        unfinished = new PageSet();
        cache.giveBackEmptySlabs();
    }
}
