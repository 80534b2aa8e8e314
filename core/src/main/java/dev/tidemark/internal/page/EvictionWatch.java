package dev.tidemark.internal.page;

import java.util.concurrent.ThreadLocalRandom;

/** Has about one in a thousand of one thread's pages looked at by {@link PageFile#noteIfNotInMemory}, which is a system call. */
public final class EvictionWatch {
    static final int PAGES_BETWEEN = 1024;

    private int pagesUntilNext = ThreadLocalRandom.current().nextInt(PAGES_BETWEEN);

    public void beforeTouching(PageFile file, int page) {
        if (--pagesUntilNext < 0) {
            pagesUntilNext = PAGES_BETWEEN / 2 + ThreadLocalRandom.current().nextInt(PAGES_BETWEEN);
            file.noteIfNotInMemory(page);
        }
    }
}
