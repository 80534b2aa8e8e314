package dev.tidemark.spring;

import dev.tidemark.Transaction;
import dev.tidemark.work.TimerQueue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Schedules jobs for the application's {@link JobHandler}s. Any thread may use it.
 *
 * <p>A call joins its thread's innermost Spring transaction. In one of the store's, it commits with the rows. In any other, such
 * as a SQL transaction, it takes effect after that commits, and not at all on a rollback. A crash between the two commits
 * may run a job needlessly, but never loses one. Outside a transaction, each call is a commit. In a SQL
 * transaction that runs inside a writing one of the store, a call throws {@code IllegalStateException}.
 *
 * <p>A queue that has no handler, a payload of another type than the handler's, or a tenant and id of over 512 bytes
 * together throw {@code IllegalArgumentException}.
 */
public interface Jobs {
    /** Schedules a job, in place of any in the queue with this id and no tenant. */
    default void schedule(String queue, String id, Instant dueAt, @Nullable Object payload) {
        schedule(queue, Job.of(id, dueAt, payload));
    }

    /** Schedules a job, in place of any in the queue with its tenant and id. */
    void schedule(String queue, Job job);

    /** Removes the job with this id and no tenant, if there is one. */
    default void cancel(String queue, String id) {
        cancel(queue, "", id);
    }

    /** Removes a tenant's job, if there is one. */
    void cancel(String queue, String tenant, String id);

    /** These jobs inside a transaction that Spring does not know of, such as the one that {@code Outcome.with} gets. */
    Jobs in(Transaction tx);

    /** The queue itself, for counts, listings and the rest. A timer's identity is {@code (tenant, id)}. */
    TimerQueue queue(String queue);

    /**
     * For tests: gives each job that is due one attempt, on this thread, and returns how many it made.
     *
     * @throws IllegalStateException if the workers are running
     */
    long runDue();
}
