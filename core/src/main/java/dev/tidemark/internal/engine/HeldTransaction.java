package dev.tidemark.internal.engine;

import dev.tidemark.internal.file.Cleanup;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transaction that stays open between calls, which any thread may make. Each call has the writer's lock. */
public final class HeldTransaction {
    private final Engine engine;
    private final WriterLock lock;
    private final Committer committer;
    private final WriteTransaction transaction;
    private volatile Thread user = Thread.currentThread();

    /** The caller has the lock. */
    HeldTransaction(Engine engine, WriterLock lock, Committer committer) {
        this.engine = engine;
        this.lock = lock;
        this.committer = committer;
        transaction = committer.begin();
        lock.setHolder(this);
    }

    public <T extends @Nullable Object> T call(Function<WriteTransaction, T> body) {
        requireNotEnded();
        lock.lockPastHolder();
        try {
            resume();
            return committer.run(transaction, body);
        } finally {
            lock.unlock();
        }
    }

    public void commit() {
        requireNotEnded();
        lockOutsideCall();
        Cleanup.onFailure(this::resume, lock::unlock);
        lock.setHolder(null);
        engine.commitAndUnlock(() -> committer.complete(transaction, Function.identity()));
    }

    /** Does nothing once it has ended. */
    public void rollBack() {
        if (isOpen()) {
            lockOutsideCall();
            engine.unlockAfter(this::discard);
        }
    }

    /** The caller has the lock. */
    void discard() {
        if (isOpen()) {
            lock.setHolder(null);
            committer.end(transaction);
        }
    }

    private void lockOutsideCall() {
        if (lock.isInCall()) {
            throw new IllegalStateException("A transaction cannot end inside a call that it was given to");
        }
        lock.lockPastHolder();
    }

    private WriteTransaction resume() {
        requireNotEnded();
        if (!wasLastUsedByThisThread()) {
            user = Thread.currentThread();
            transaction.moveTo(user);
        }
        return transaction;
    }

    /** Also asked before locking, so that an ended transaction waits for no other. */
    private void requireNotEnded() {
        if (!isOpen()) {
            engine.requireOpen();
            throw new IllegalStateException(WriteTransaction.ENDED);
        }
    }

    private boolean isOpen() {
        return equals(lock.holder());
    }

    boolean wasLastUsedByThisThread() {
        return user == Thread.currentThread();
    }
}
