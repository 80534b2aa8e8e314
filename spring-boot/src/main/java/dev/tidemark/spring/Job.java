package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.TimerQueue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A job to schedule, for when {@link Jobs#schedule(String, String, Instant, Object)} is not enough.
 *
 * <pre>{@code
 * jobs.schedule("payments", Job.of("order-7", dueAt, payment).forTenant("acme").withPriority(1));
 * }</pre>
 *
 * @param tenant whose share of the worker it takes, or empty
 * @param id tells it from the tenant's other jobs in the queue
 * @param dueAt when it is to run, which may be in the past
 * @param priority from -100 to 100. Among due jobs, a higher one goes first
 * @param payload null exactly if the handler takes none
 */
public record Job(
        String tenant,
        String id,
        Instant dueAt,
        int priority,
        @Nullable Object payload) {
    /** Only the payload may be null. */
    public Job {
        requireNonNull(tenant, "tenant");
        requireNonNull(id, "id");
        requireNonNull(dueAt, "dueAt");
        // The queue checks this too, but for a job in a SQL transaction that would be after the commit.
        if (priority < -TimerQueue.MAX_PRIORITY || priority > TimerQueue.MAX_PRIORITY) {
            throw new IllegalArgumentException("A job's priority must be from -100 to 100, not " + priority);
        }
    }

    /** A job with no tenant, at priority 0. */
    public static Job of(String id, Instant dueAt, @Nullable Object payload) {
        return new Job("", id, dueAt, 0, payload);
    }

    /** The same job for a tenant. */
    public Job forTenant(String tenant) {
        return new Job(tenant, id, dueAt, priority, payload);
    }

    /** The same job at another priority. */
    public Job withPriority(int priority) {
        return new Job(tenant, id, dueAt, priority, payload);
    }
}
