package dev.tidemark.map;

import dev.tidemark.Store;
import dev.tidemark.batch.Batches;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Removes the expired entries of one map. One thread serves every map in the process, and ends when the last of their
 * stores has closed. It looks each second, because a given clock cannot say when it moves.
 */
final class Sweeper {
    static final String THREAD_NAME = "tidemark-expiry";

    private static final System.Logger LOG = System.getLogger("dev.tidemark");
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int BATCH_ENTRIES = 1000;

    /** The sweepers of each store, by name. Its monitor also guards {@link #isThreadRunning}. */
    private static final Map<Store, Map<String, Sweeper>> WATCHED = new WeakHashMap<>();

    private static boolean isThreadRunning;

    private final ExpiringRows rows;
    private final InstantSource clock;
    private boolean hasWarned;

    Sweeper(ExpiringRows rows, InstantSource clock) {
        this.rows = rows;
        this.clock = clock;
    }

    /** Removes some expired entries in one commit, and returns how many. With none, it does not wait for the writer. */
    int sweepBatch(Store store) {
        if (store.index(rows.due()).count(ExpiringRows.expiredAt(clock.instant())) == 0) {
            return 0;
        }
        return Batches.shrinkToFit(
                BATCH_ENTRIES, most -> store.compute(tx -> rows.removeExpired(tx, clock.instant(), most)));
    }

    /** Sweeps in the background from now on, in place of any earlier sweeper of the same map. */
    void watch(Store store) {
        synchronized (WATCHED) {
            WATCHED.computeIfAbsent(store, unused -> new HashMap<>()).put(rows.name(), this);
            if (!isThreadRunning) {
                Thread thread = new Thread(null, Sweeper::sweepWhileWatching, THREAD_NAME, 0, false);
                thread.setDaemon(true);
                thread.start();
                isThreadRunning = true;
            }
        }
    }

    private static void sweepWhileWatching() {
        boolean isBehind = false;
        while (isAnyWatched()) {
            if (!isBehind) {
                Thread.interrupted(); // Nothing asks this thread to stop, and a set flag would end every pause.
                LockSupport.parkNanos(PAUSE.toNanos());
            }
            isBehind = sweepEachOnce();
        }
    }

    private static boolean isAnyWatched() {
        synchronized (WATCHED) {
            WATCHED.values().removeIf(Map::isEmpty);
            isThreadRunning = !WATCHED.isEmpty();
            return isThreadRunning;
        }
    }

    /** A batch each, so that one map's backlog holds up no other. Returns whether any has more. */
    private static boolean sweepEachOnce() {
        List<Map.Entry<Store, Sweeper>> all = new ArrayList<>();
        synchronized (WATCHED) {
            WATCHED.forEach((store, sweepers) -> sweepers.values().forEach(each -> all.add(Map.entry(store, each))));
        }
        boolean isBehind = false;
        for (Map.Entry<Store, Sweeper> each : all) {
            isBehind |= each.getValue().sweepQuietly(each.getKey());
        }
        return isBehind;
    }

    private boolean sweepQuietly(Store store) {
        try {
            int removed = sweepBatch(store);
            hasWarned = false;
            // Entries that expire while a batch commits wait for the next look, or a trickle would never stop syncing.
            return removed > 0
                    && store.index(rows.due())
                                    .count(ExpiringRows.expiredAt(
                                            clock.instant().minus(PAUSE)))
                            > 0;
        } catch (RuntimeException | Error failure) {
            if (isGone(store)) {
                synchronized (WATCHED) {
                    WATCHED.getOrDefault(store, new HashMap<>()).remove(rows.name(), this);
                }
            } else if (!hasWarned) {
                hasWarned = true;
                LOG.log(Level.WARNING, "Could not sweep the map '" + rows.name() + "'. Trying each second", failure);
            }
            return false;
        }
    }

    private boolean isGone(Store store) {
        try {
            return !store.hasIndex(rows.due());
        } catch (IllegalStateException closed) {
            return true;
        }
    }
}
