package dev.tidemark.internal.engine;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.telemetry.Telemetry;
import dev.tidemark.internal.version.Version;
import org.jspecify.annotations.Nullable;

/**
 * What is done for a store when writes pause. The deltas of an index that took no write since the last round are folded,
 * so that a quiet index is a plain tree again. A store that took none gives its memory back.
 */
final class Tidying {
    /** The thread is shared, so it must not wait out a long transaction. */
    private static final long LOCK_WAIT_MILLIS = 10;

    private static final long YIELD_NANOS = 2_000_000;

    private final StoreState store;
    private final Committer committer;
    private final Flusher flusher;
    private final WriterLock writerLock;
    private final Runnable unlock;

    // As the last round ended.
    private volatile long seenGeneration;
    private volatile long seenCommits;

    private volatile @Nullable Version tidied;

    /** A running flush holds every leaf that is replaced meanwhile, so folds that outran it would double the file. */
    private boolean awaitsFlush;

    Tidying(StoreState store, Committer committer, Flusher flusher, WriterLock writerLock, Runnable unlock) {
        this.store = store;
        this.committer = committer;
        this.flusher = flusher;
        this.writerLock = writerLock;
        this.unlock = unlock;
        seenGeneration = store.commits.newest().generation;
    }

    /** Whether nothing is left to do at this version. */
    boolean isDoneWith(Version version) {
        return version.equals(tidied);
    }

    /** Takes one short step, and returns whether the round goes on. A store that is all busy is never locked. */
    boolean step() {
        boolean goesOn = (isIdle() || quietIndex() != null) && writerLock.tryLock(LOCK_WAIT_MILLIS) && stepAndUnlock();
        if (!goesOn) {
            seenGeneration = store.commits.newest().generation;
            seenCommits = store.counters.commits().sum();
        } else if (awaitsFlush || !isIdle() || writerLock.hasWaiters()) {
            store.tuning.background().pause(YIELD_NANOS);
        }
        return goesOn;
    }

    private boolean isIdle() {
        return store.counters.commits().sum() == seenCommits;
    }

    private @Nullable String quietIndex() {
        Version now = store.commits.newest();
        return now.catalog.indexes().names().stream()
                .filter(name -> now.hasDeltas(name) && now.lastWriteToDelta(name) <= seenGeneration)
                .findFirst()
                .orElse(null);
    }

    private boolean stepAndUnlock() {
        try {
            if (store.readers.isClosed() || store.health.hasFailed()) {
                return false;
            }
            String quiet = quietIndex();
            awaitsFlush = quiet != null && isIdle() && store.isFlushing();
            if (awaitsFlush || (quiet != null && committer.fold(quiet))) {
                return true;
            }
            if (isIdle()) {
                // Writes check this only now and then, so the last of them may have gone to a file that was removed.
                store.directory.requireInPlace();
                giveBackMemory();
            }
        } catch (LostFileException lost) {
            OutcomeUnknownException unused = flusher.saveAndStop(lost);
        } catch (TidemarkException failure) {
            if (!store.health.hasFailed()) {
                Telemetry.upkeepFailed("tidy " + store.directory.name(), failure);
            }
        } catch (RuntimeException | Error failure) {
            OutcomeUnknownException unused = store.health.stopWrites(failure);
        } finally {
            unlock.run();
        }
        return false;
    }

    /** Memory and files that a snapshot holds, and a flush that is running, are for a later round. */
    private void giveBackMemory() {

        committer.releaseMemory();
        store.commits.awaitDurable(store.commits.newest().commit);
        flusher.keepUp();
        store.deleteReplacedData();
        if (store.holdsNothingSpare()) {
            tidied = store.commits.newest();
        }
    }
}
