package dev.tidemark.internal.engine;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The right to change a store. A thread has it for the length of a call. A {@link HeldTransaction} keeps it between
 * calls too, when only its own calls and closing get past.
 */
final class WriterLock {
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition released = lock.newCondition();
    private volatile @Nullable HeldTransaction holder;

    void lock() {
        lock.lock();
        while (holder != null) {
            released.awaitUninterruptibly();
        }
    }

    void lockPastHolder() {
        lock.lock();
    }

    boolean tryLock(long millis) {
        try {
            if (holder != null || !lock.tryLock(millis, TimeUnit.MILLISECONDS)) {
                return false;
            }
        } catch (InterruptedException interrupted) {
            return false;
        }
        if (holder == null) {
            return true;
        }
        lock.unlock();
        return false;
    }

    void unlock() {
        lock.unlock();
    }

    @Nullable
    HeldTransaction holder() {
        return holder;
    }

    /** The caller has the lock. */
    void setHolder(@Nullable HeldTransaction transaction) {
        holder = transaction;
        released.signalAll();
    }

    boolean isInCall() {
        return lock.isHeldByCurrentThread();
    }

    /** Whether this thread might wait for itself. */
    boolean isInTransaction() {
        HeldTransaction held = holder;
        return isInCall() || (held != null && held.wasLastUsedByThisThread());
    }

    boolean hasWaiters() {
        return lock.hasQueuedThreads();
    }
}
