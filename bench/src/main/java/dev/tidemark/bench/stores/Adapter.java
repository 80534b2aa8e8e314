package dev.tidemark.bench.stores;

import java.time.Instant;

/**
 * A store under test, holding timers {@code (time, taskId)} with 32-byte values. To add a store, implement this and
 * name it in {@link StoreKind}; the conformance test and the benchmarks pick it up from there.
 *
 * <pre>{@code
 * try (Adapter store = StoreKind.LMDB.open(new Site(folder, rows, Use.BUFFERED))) {
 *     store.load(Batch.inOrder(rows));
 *     store.settle();
 * }
 * }</pre>
 */
public interface Adapter extends AutoCloseable {
    /** Fills an empty store with ascending rows, by its fastest path for them. */
    default void load(Iterable<Batch> batches) throws Exception {
        for (Batch batch : batches) {
            put(batch);
        }
    }

    /** Inserts or overwrites the rows in one commit. */
    void put(Batch batch) throws Exception;

    /** Deletes the rows, which exist, in one commit. */
    default void remove(Batch batch) throws Exception {
        throw unsupported("deletes by key");
    }

    /** A bound that covers every row written so far and no later one. Peers use the task id for it. */
    default long idBound(long lastTaskId) {
        return lastTaskId;
    }

    /** Deletes, in one commit, the rows with a time in {@code [from, before)} that the bound covers. Counts them. */
    long delete(long from, long before, long idBound) throws Exception;

    /** Deletes, in one commit, every row with a time in {@code [from, before)}. */
    default void clear(long from, long before) throws Exception {
        delete(from, before, Long.MAX_VALUE);
    }

    /** Makes earlier writes survive a power cut. */
    void settle() throws Exception;

    /** Waits for the background work that earlier writes have caused, and that closing would leave undone. */
    default void rest() throws Exception {}

    /** Settles, and does all the work that earlier deletes put off. Afterwards the store can only be closed. */
    default void reclaim() throws Exception {
        settle();
    }

    /** Every thread but the one that opened the store calls this before it uses it. */
    default void enterThread() {}

    /** A reader for one thread. Close it before the store. */
    Reader reader() throws Exception;

    /** A writer for one of several threads. */
    default Writer writer() {
        throw unsupported("several writers");
    }

    /** Overwrites the id of the last finished parent, in one commit. */
    void checkpoint(String parentId) throws Exception;

    String lastCheckpoint() throws Exception;

    /** Fills an empty store with the first rows of {@link dev.tidemark.fixtures.Session}, in place of timers. */
    default void loadSessions(long rows) throws Exception {
        throw unsupported("text keys");
    }

    /** Copies out the first sessions that expire at or after {@code from}, and returns their {@link Digest}. */
    default long sessionPage(Instant from, int limit) throws Exception {
        throw unsupported("text keys");
    }

    default UnsupportedOperationException unsupported(String feature) {
        return new UnsupportedOperationException(getClass().getSimpleName() + " is not measured on " + feature);
    }

    @Override
    void close();
}
