package dev.tidemark.internal.page;

/** What follows from the sampled pages of one file that were not in memory. Calls may race, as a lost one only delays. */
final class Misses {
    /** The most pages that are checked again for each that comes from the device, which takes far longer. */
    private static final int RECHECKS_PER_MISS = 4;

    private volatile boolean hasAny;
    private boolean hasSeenEviction;
    private long sinceRecheck;

    boolean hasAny() {
        return hasAny;
    }

    /**
     * Notes a miss, and returns whether every page's next touch should be a first one again. A checked page that has gone
     * proves that the OS evicts. From then on, so does reading a fair share of what is in memory.
     */
    boolean callsForRecheck(boolean wasChecked, long checkedPages) {
        hasAny = true;
        hasSeenEviction |= wasChecked;
        sinceRecheck += EvictionWatch.PAGES_BETWEEN;
        boolean isDue = wasChecked || (hasSeenEviction && sinceRecheck * RECHECKS_PER_MISS >= checkedPages);
        if (isDue) {
            sinceRecheck = 0;
        }
        return isDue;
    }
}
