package dev.tidemark.work.worker;

import dev.tidemark.work.Retry;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Worker}'s {@code with} methods set.
 *
 * @param tenantColumns 0 for no fairness
 * @param executor null for the worker's own threads
 */
public record WorkerSettings(
        int concurrency,
        Retry retry,
        int tenantColumns,
        long timeoutNanos,
        Clock clock,
        @Nullable Executor executor) {
    public static final WorkerSettings DEFAULTS = new WorkerSettings(
            8,
            Retry.exponential(Duration.ofSeconds(1), Duration.ofHours(1)),
            0,
            Long.MAX_VALUE,
            Clock.systemUTC(),
            null);
}
