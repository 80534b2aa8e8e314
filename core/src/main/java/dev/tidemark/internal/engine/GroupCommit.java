package dev.tidemark.internal.engine;

import dev.tidemark.internal.log.WriteAheadLog;
import dev.tidemark.internal.version.Version;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Takes commits from logged to durable, and shows them to readers. One thread syncs at a time, outside the writer's
 * lock, and its sync covers every commit logged before it started.
 */
final class GroupCommit {
    private final Health health;
    private final WriteAheadLog logs;
    private final boolean showsOnlyDurable;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition turnEnded = lock.newCondition();
    private boolean isTurnTaken;
    private volatile Version newest;
    private volatile Version visible;
    private volatile long durableCommit;

    GroupCommit(Health health, WriteAheadLog logs, boolean showsOnlyDurable, Version first) {
        this.health = health;
        this.logs = logs;
        this.showsOnlyDurable = showsOnlyDurable;
        newest = first;
        visible = first;
        durableCommit = first.commit;
    }

    Version visible() {
        return visible;
    }

    Version newest() {
        return newest;
    }

    /** The writer calls this once a commit's record is in the log. */
    void logged(Version version) {
        newest = version;
        if (!showsOnlyDurable) {
            visible = version;
        }
    }

    void awaitDurable(long commit) {
        if (durableCommit < commit && takeTurnUnlessDurable(commit)) {
            try {
                Version covered = newest;
                logs.sync();
                if (showsOnlyDurable) {
                    visible = covered;
                }
                durableCommit = covered.commit;
            } catch (RuntimeException | Error thrown) {
                throw health.fail(thrown);
            } finally {
                endTurn();
            }
        }
    }

    /** The writer calls this to make a version durable without the log. No sync of the log runs meanwhile. */
    void makeDurable(Supplier<Version> flush) {
        takeTurnUnlessDurable(Long.MAX_VALUE);
        try {
            Version flushed = flush.get();
            newest = flushed;
            visible = flushed;
            durableCommit = flushed.commit;
        } catch (RuntimeException | Error thrown) {
            throw health.fail(thrown);
        } finally {
            endTurn();
        }
    }

    private boolean takeTurnUnlessDurable(long commit) {
        lock.lock();
        try {
            while (isTurnTaken && durableCommit < commit) {
                turnEnded.awaitUninterruptibly();
            }
            if (durableCommit >= commit) {
                return false;
            }
            health.requireSyncable();
            isTurnTaken = true;
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void endTurn() {
        lock.lock();
        try {
            isTurnTaken = false;
            turnEnded.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
