package dev.tidemark.work.worker;

import dev.tidemark.work.timer.Backoff;
import dev.tidemark.work.timer.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a worker's {@code with} methods set. They change a copy, so a worker's own settings never change. */
public final class WorkerSettings implements Cloneable {
    public int concurrency = 8;
    public Backoff retry;
    public long timeoutNanos = Long.MAX_VALUE;
    public Clock clock = Clock.systemUTC();
    /** Null for the worker's own threads. */
    public @Nullable Executor executor;
    /** With 0, the queue is one tenant. */
    public int tenantColumns;

    public int maxRunningPerTenant = Integer.MAX_VALUE;
    /** How many timers of a tenant may start in any {@link #ratePeriod}, or 0 for no limit. */
    public int maxStarts;

    public Duration ratePeriod = Duration.ZERO;
    public boolean isStrict;
    public List<Listener> listeners = List.of();
    /** How long, under a backlog, an ending waits for others to share its commit. */
    long lingerNanos = 5_000_000;

    /** {@code onEnd} returns the call to make. That can wait long, so it must not keep the report's writes in memory. */
    public record Listener(Consumer<Timer> onStart, Function<Report, Runnable> onEnd) {}

    public WorkerSettings(Backoff retry) {
        this.retry = retry;
    }

    boolean hasLimits() {
        return maxRunningPerTenant < Integer.MAX_VALUE || maxStarts > 0 || isStrict;
    }

    @Override
    public WorkerSettings clone() {
        try {
            return (WorkerSettings) super.clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
