package dev.tidemark.internal.engine;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.internal.version.Version;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A store's work on a timer. Twice a second it syncs the log, which keeps a buffered store's unsynced commits less than a
 * second old, and then the seals. Every two seconds it starts a round of {@link Tidying}. Once nothing is left to do it
 * stops until the next write, so an idle store costs no thread and no wake-up.
 */
final class Chores {
    private static final int TICKS_PER_ROUND = 4;

    private final StoreState store;
    private final Tidying tidying;
    private final AtomicBoolean isScheduled = new AtomicBoolean();

    /** Held while the files are used, so that closing can wait for that. */
    private final ReentrantLock syncing = new ReentrantLock();

    private volatile boolean isRoundRunning;
    private boolean isStopped;
    private int ticks;

    Chores(StoreState store, Tidying tidying) {
        this.store = store;
        this.tidying = tidying;
    }

    /** Called after each write. */
    void schedule() {
        if (!isScheduled.get() && isScheduled.compareAndSet(false, true)) {
            try {
                store.tuning.background().runShortly(this::tick);
            } catch (OutOfMemoryError noTimer) {
                // The next write tries again.
                isScheduled.set(false);
                sync(store.commits.newest());
            }
        }
    }

    private void tick() {
        store.room.forget();
        Version synced = store.commits.newest();
        boolean isHealthy = sync(synced);
        try {
            if (isHealthy && !isRoundRunning && ++ticks % TICKS_PER_ROUND == 0) {
                startRound();
            }
        } finally {
            isScheduled.set(false);
            // Either this sees a write's version, or that write sees that nothing is scheduled.
            if (!synced.equals(store.commits.newest()) || (isHealthy && !tidying.isDoneWith(synced))) {
                schedule();
            }
        }
    }

    private void startRound() {
        isRoundRunning = true;
        store.tuning.background().repeat(() -> {
            boolean goesOn = false;
            try {
                goesOn = tidying.step();
                return goesOn;
            } finally {
                isRoundRunning = goesOn;
            }
        });
    }

    /** Returns false if the store has closed or failed. Its health has then been told, and tells the next writer. */
    private boolean sync(Version version) {
        syncing.lock();
        try {
            if (isStopped) {
                return false;
            }
            store.commits.awaitDurable(version.commit);
            store.health.requireSyncable();
            store.logs.syncSeals();
            return !store.health.hasFailed();
        } catch (RuntimeException | Error failure) {
            OutcomeUnknownException unused = store.health.fail(failure);
            return false;
        } finally {
            syncing.unlock();
        }
    }

    /** Waits for a sync that is under way. No later tick touches the files. */
    void stop() {
        syncing.lock();
        try {
            isStopped = true;
        } finally {
            syncing.unlock();
        }
    }
}
