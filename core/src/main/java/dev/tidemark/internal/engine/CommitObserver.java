package dev.tidemark.internal.engine;

/** Called around each transaction of one thread, also one that rolls back. It has the writer's lock, and must not throw. */
public interface CommitObserver {
    void beforeCommit();

    void afterCommit();
}
