package dev.tidemark.map;

import dev.tidemark.Store;
import dev.tidemark.background.Scheduler;
import dev.tidemark.batch.Batches;
import java.lang.System.Logger.Level;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Removes the expired entries of one store's maps, as that store's attachment. It looks each second, because a given
 * clock cannot say when it moves.
 */
final class Sweeper {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int BATCH_ENTRIES = 1000;

    private final Store store;
    private final Map<ExpiringRows, InstantSource> maps = new ConcurrentHashMap<>();
    private final Set<ExpiringRows> warnedOf = ConcurrentHashMap.newKeySet();
    private boolean isScheduled;

    private Sweeper(Store store) {
        this.store = store;
    }

    /** Sweeps the map in the background from now on, by this clock in place of any earlier one. */
    static void watch(Store store, ExpiringRows rows, InstantSource clock) {
        Sweeper sweeper = store.attachment(Sweeper.class, () -> new Sweeper(store));
        synchronized (sweeper) {
            sweeper.maps.put(rows, clock);
            if (!sweeper.isScheduled) {
                sweeper.scheduleAfter(PAUSE);
            }
        }
    }

    /** Removes some expired entries in one commit, and returns how many. With none, it does not wait for the writer. */
    static int sweepBatch(Store store, ExpiringRows rows, InstantSource clock) {
        if (store.index(rows.due()).count(ExpiringRows.expiredAt(clock.instant())) == 0) {
            return 0;
        }
        return Batches.shrinkToFit(
                BATCH_ENTRIES, most -> store.compute(tx -> rows.removeExpired(tx, clock.instant(), most)));
    }

    /** The scheduler does not keep a store alive that was dropped unclosed. */
    private synchronized void scheduleAfter(Duration pause) {
        isScheduled = !maps.isEmpty();
        WeakReference<Sweeper> weak = new WeakReference<>(this);
        if (isScheduled) {
            Scheduler.after(pause.toNanos(), () -> {
                Sweeper sweeper = weak.get();
                if (sweeper != null) {
                    sweeper.sweepEachOnce();
                }
            });
        }
    }

    /** A batch each, so that one map's backlog holds up no other. */
    private void sweepEachOnce() {
        boolean isBehind = false;
        try {
            for (Map.Entry<ExpiringRows, InstantSource> map : maps.entrySet()) {
                isBehind |= sweepQuietly(map.getKey(), map.getValue());
            }
        } finally {
            scheduleAfter(isBehind ? Duration.ZERO : PAUSE);
        }
    }

    /** Returns whether the map has more. */
    private boolean sweepQuietly(ExpiringRows rows, InstantSource clock) {
        try {
            int removed = sweepBatch(store, rows, clock);
            warnedOf.remove(rows);
            // Entries that expire while a batch commits wait for the next look, or a trickle would never stop syncing.
            return removed > 0
                    && store.index(rows.due())
                                    .count(ExpiringRows.expiredAt(
                                            clock.instant().minus(PAUSE)))
                            > 0;
        } catch (RuntimeException | Error failure) {
            if (!forgetIfGone(rows) && warnedOf.add(rows)) {
                LOG.log(Level.WARNING, "Could not sweep the map '" + rows.name() + "'. Trying each second", failure);
            }
            return false;
        }
    }

    /** Holds the monitor, or it could forget a map that has just been made again. */
    private synchronized boolean forgetIfGone(ExpiringRows rows) {
        try {
            if (store.hasIndex(rows.due())) {
                return false;
            }
        } catch (IllegalStateException closed) {
            // All its maps are gone.
        }
        maps.remove(rows);
        warnedOf.remove(rows);
        return true;
    }
}
