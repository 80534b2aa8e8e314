package dev.tidemark.internal.engine;

import dev.tidemark.internal.log.Log;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.Tuning;

/** Decides when a flush is worth its syncs for the space that it wins back, and how large the log is after one. */
final class FlushPolicy {
    private static final int LOG_GROWTH = 8;
    /** More than a write to one row lets go of, so that such writes never pay for asking the disk. */
    private static final int MANY_PAGES = 16;

    private final Tuning tuning;
    private final StoreDirectory directory;
    private long heldBefore;

    FlushPolicy(Tuning tuning, StoreDirectory directory) {
        this.tuning = tuning;
        this.directory = directory;
    }

    /** Holding at most half as many pages as are in use keeps the file within one and a half times its rows. */
    boolean shouldReclaim(DataFile data) {
        long held = data.pagesHeldByHeader();
        boolean hasJumped = held - heldBefore >= MANY_PAGES;
        heldBefore = held;
        if (held <= Math.max(0, data.space.sparePages())) {
            return false;
        }
        // A delete that was meant to make room may come before any write has found the disk full.
        return data.space.isDiskFull()
                || held > mostHeld(data, held)
                || (hasJumped && directory.usableBytes() < held * PageFormat.SIZE);
    }

    private long mostHeld(DataFile data, long held) {
        return Math.max(tuning.minHeldPages(), (data.space.occupiedPages() - held) / 2);
    }

    /** Half way there. Syncing early from the start would mostly write pages that are replaced before the flush. */
    boolean isFlushNear(DataFile data, Log log) {
        long held = data.pagesHeldByHeader();
        return log.usedBytes() > log.capacityBytes() / 2 || held > mostHeld(data, held) / 2;
    }

    /** Finds out whether a full disk has room again, so that the eager flushes can stop. */
    void probeForSpace(DataFile data) {
        if (data.space.isDiskFull() && data.writer.addFreePages(tuning.reservePages())) {
            data.space.noteGrowth();
        }
    }

    /** A log starts small, and grows each time that it has been at least half used. */
    int logCapacityAfter(Log log, int unloggedBytes) {
        if (log.capacityBytes() == 0) {
            return tuning.initialLogBytes();
        }
        boolean isBusy = log.usedBytes() + unloggedBytes > log.capacityBytes() / 2;
        long grown = Math.min((long) log.capacityBytes() * LOG_GROWTH, tuning.maxLogBytes());
        return (int) Math.max(log.capacityBytes(), isBusy ? grown : 0);
    }
}
