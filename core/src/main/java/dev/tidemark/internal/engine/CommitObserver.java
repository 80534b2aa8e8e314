package dev.tidemark.internal.engine;

/**
 * Called around each transaction of one thread, also one that rolls back. It has the writer's lock, and must not throw.
 * What it reads may not be durable yet.
 */
public interface CommitObserver {
    void beforeCommit();

    void afterCommit();
}
