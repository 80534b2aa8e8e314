package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.engine.CommitObserver;
import dev.tidemark.internal.engine.Engine;

/**
 * Tells whether anyone else has rewritten or deleted a row, for slow work that may also write the row itself. Work that
 * does not can simply compare row ids. A watch holds no lock or page, and needs no closing.
 *
 * <pre>{@code
 * RowWatch watch = store.watch("orders", key);
 * byte[] invoice = watch.call(() -> bill(key));
 * store.write(tx -> {
 *   if (!watch.isChanged()) tx.index("invoices").put(key, invoice);
 * });
 * }</pre>
 */
public final class RowWatch {
    private static final long ABSENT = 0;

    private final Store store;
    private final Engine engine;
    private final String indexName;
    private final Key key;
    private final CommitObserver ownCommits = new OwnCommits();

    /** The row's id when the watch began, or after the watcher's last commit. */
    private volatile long expectedId;

    private volatile boolean isChanged;

    /** Work that has a result, and may throw. */
    @FunctionalInterface
    public interface Work<T, E extends Exception> {
        /** Does the work. */
        T run() throws E;
    }

    RowWatch(Store store, Engine engine, String indexName, Key key) {
        this.store = store;
        this.engine = engine;
        this.indexName = indexName;
        this.key = key;
        expectedId = readId();
    }

    /** Runs the watcher's own work. What the calling thread commits meanwhile does not count as a change. */
    public <T, E extends Exception> T call(Work<T, E> work) throws E {
        requireNonNull(work, "work");
        Runnable stopObserving = engine.observeCommits(ownCommits);
        try {
            return work.run();
        } finally {
            stopObserving.run();
        }
    }

    /**
     * Whether a commit from outside {@link #call} has written or deleted the row. Ask inside the transaction that
     * depends on the answer, where no other commit can come in between.
     */
    public boolean isChanged() {
        if (!isAsExpected()) {
            isChanged = true;
        }
        return isChanged;
    }

    /** Does not read the value. */
    private boolean isAsExpected() {
        long id = expectedId;
        Range row = Range.all().prefix(key);
        Index index = store.index(indexName);
        return id == ABSENT
                ? index.count(row) == 0
                : index.count(row.idAbove(id - 1).idAtMost(id)) > 0;
    }

    private long readId() {
        return store.index(indexName).get(key).map(Row::id).orElse(ABSENT);
    }

    /** No other writer runs between the two calls, so a change that only the second finds is the watcher's own. */
    private final class OwnCommits implements CommitObserver {
        @Override
        public void beforeCommit() {
            look(() -> isChanged = true);
        }

        @Override
        public void afterCommit() {
            look(() -> expectedId = readId());
        }

        private void look(Runnable ifDifferent) {
            try {
                if (!isAsExpected()) {
                    ifDifferent.run();
                }
            } catch (RuntimeException unreadable) {
                isChanged = true; // A dropped or damaged index must not fail a commit that is about something else.
            }
        }
    }
}
