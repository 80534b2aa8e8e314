package dev.tidemark.work;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.worker.Attempt;
import dev.tidemark.work.worker.Rounds;
import dev.tidemark.work.worker.Verdicts;
import dev.tidemark.work.worker.WorkerLoop;
import dev.tidemark.work.worker.WorkerSettings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the timers of a {@link TimerQueue} as they come due: several at once, with retries and dead letters.
 *
 * <pre>{@code
 * try (Worker worker = Worker.on(hooks)
 *         .withConcurrency(16)
 *         .withRetry(Retry.exponential(Duration.ofSeconds(1), Duration.ofHours(1)).atMost(5))
 *         .start(timer -> { deliver(timer.payload()); return Outcome.DONE; })) {
 *     hooks.schedule(Key.of("acme", id), Instant.now(), body);
 * }
 * }</pre>
 *
 * <p>A timer runs at least once, and never twice at once. Each {@code with} method returns a new worker that has not
 * been started. A queue has one worker at a time.
 */
public final class Worker implements AutoCloseable {
    private final TimerQueue queue;
    private final WorkerSettings settings;
    private final Verdicts verdicts;
    private volatile @Nullable WorkerLoop loop;
    private boolean isClosed;

    private Worker(TimerQueue queue, WorkerSettings settings) {
        this.queue = queue;
        this.settings = settings;
        this.verdicts = new Verdicts(queue, settings.retry());
    }

    /** A worker with the default settings, which does nothing until {@link #start} or {@link #runDue}. */
    public static Worker on(TimerQueue queue) {
        return new Worker(requireNonNull(queue, "queue"), WorkerSettings.DEFAULTS);
    }

    /** Runs up to this many handlers at once. The default is 8. */
    public Worker withConcurrency(int handlers) {
        if (handlers < 1) {
            throw new IllegalArgumentException("The concurrency must be at least 1, not " + handlers);
        }
        WorkerSettings s = settings;
        return with(
                new WorkerSettings(handlers, s.retry(), s.tenantColumns(), s.timeoutNanos(), s.clock(), s.executor()));
    }

    /** The default doubles from a second to an hour, and gives up after 25 attempts. */
    public Worker withRetry(Retry retry) {
        requireNonNull(retry, "retry");
        WorkerSettings s = settings;
        return with(new WorkerSettings(
                s.concurrency(), retry, s.tenantColumns(), s.timeoutNanos(), s.clock(), s.executor()));
    }

    /** Takes turns between tenants, which are the first {@code columns} of an identity. The default is earliest first. */
    public Worker withFairness(int columns) {
        int most = queue.identityColumns().size();
        if (columns < 1 || columns > most) {
            throw new IllegalArgumentException("A tenant takes 1 to " + most + " of the identity's columns "
                    + queue.identityColumns() + ", not " + columns);
        }
        WorkerSettings s = settings;
        return with(new WorkerSettings(s.concurrency(), s.retry(), columns, s.timeoutNanos(), s.clock(), s.executor()));
    }

    /**
     * Interrupts a handler that runs for longer, in real time, and counts that as a failure unless it still returns
     * {@code DONE} or {@code again}. One that ignores the interrupt gives up its place after a second, and its timer
     * waits until it returns. The default is no timeout.
     */
    public Worker withTimeout(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("The timeout must be positive, not " + timeout);
        }
        WorkerSettings s = settings;
        long nanos = NANOSECONDS.convert(timeout);
        return with(new WorkerSettings(s.concurrency(), s.retry(), s.tenantColumns(), nanos, s.clock(), s.executor()));
    }

    /** The clock that says what is due. The default is the system's. */
    public Worker withClock(Clock clock) {
        requireNonNull(clock, "clock");
        WorkerSettings s = settings;
        return with(new WorkerSettings(
                s.concurrency(), s.retry(), s.tenantColumns(), s.timeoutNanos(), clock, s.executor()));
    }

    /** Runs handlers there, up to the concurrency, and not on threads of its own. Shut it down after the worker. */
    public Worker withExecutor(Executor executor) {
        requireNonNull(executor, "executor");
        WorkerSettings s = settings;
        return with(new WorkerSettings(
                s.concurrency(), s.retry(), s.tenantColumns(), s.timeoutNanos(), s.clock(), executor));
    }

    private Worker with(WorkerSettings changed) {
        if (isRunning()) {
            throw new IllegalStateException("A running worker keeps its settings. Give them before start");
        }
        return new Worker(queue, changed);
    }

    /**
     * Starts this worker, and returns it. Its thread keeps the JVM alive until it is closed.
     *
     * @throws IllegalStateException if it has been started or closed before, or the queue has a worker
     * @throws dev.tidemark.FencedException if a successor has taken the queue
     */
    public synchronized Worker start(Handler<ScheduledTimer> handler) {
        requireNonNull(handler, "handler");
        if (loop != null || isClosed) {
            throw new IllegalStateException("A worker starts only once. Make another with Worker.on");
        }
        WorkerLoop started = new WorkerLoop(queue, settings, verdicts, handler, WorkerLoop.LINGER_NANOS);
        started.start();
        loop = started;
        return this;
    }

    /**
     * Gives each timer that is due now one attempt, on this thread, one after another and with no timeout. Timers that
     * it schedules or moves wait for the next call. With a given clock, that makes a test repeat exactly.
     *
     * <p>An {@link Error} from the handler, such as a test's failed assertion, counts as a failure and is then thrown on.
     *
     * @return how many attempts it made
     * @throws IllegalStateException if the queue has a worker running
     */
    public long runDue(Handler<ScheduledTimer> handler) {
        requireNonNull(handler, "handler");
        Instant now = settings.clock().instant();
        Rounds rounds = new Rounds(queue, verdicts, () -> now, System::nanoTime, settings.tenantColumns());
        attach(queue, () -> {});
        List<Attempt> attempts = List.of();
        try {
            rounds.recover();
            rounds.freeze();
            long made = 0;
            Error error = null;
            do {
                boolean mayGoOn = error == null && !Thread.currentThread().isInterrupted();
                attempts = rounds.next(attempts, mayGoOn ? 1 : 0, 0);
                for (Attempt attempt : attempts) {
                    attempt.run(handler, () -> isStillWanted(queue, attempt.timer));
                    made += attempt.ending() instanceof Attempt.Skipped ? 0 : 1;
                    if (attempt.ending() instanceof Attempt.Failed failed && failed.cause() instanceof Error thrown) {
                        error = thrown;
                    }
                }
            } while (!attempts.isEmpty() || rounds.isUnfinished());
            rounds.retryUnrecorded();
            if (error != null) {
                throw error;
            }
            return made;
        } finally {
            attempts.forEach(Attempt::letGo);
            rounds.end();
        }
    }

    public static void attach(TimerQueue queue, Runnable wake) {
        if (!queue.timetable.alarm.attach(wake)) {
            throw new IllegalStateException("The queue '" + queue.name() + "' has a worker. Close that first");
        }
    }

    /** Time passes between the choice of a timer and the start of its handler. */
    public static boolean isStillWanted(TimerQueue queue, ScheduledTimer timer) {
        return Rows.isUnchanged(queue.due(), timer.dueKey(), timer.rowId())
                && queue.owner().isCurrent()
                && queue.store.failure().isEmpty();
    }

    /** How many timers are due, running ones included. */
    public long backlog() {
        return queue.backlog(settings.clock().instant());
    }

    /** For how long the earliest timer has been due, running or not. Zero if none is due. */
    public Duration oldestDueAge() {
        Instant now = settings.clock().instant();
        return Duration.between(queue.nextDue().filter(now::isAfter).orElse(now), now);
    }

    /** How many handlers are running. */
    public int running() {
        WorkerLoop started = loop;
        return started == null ? 0 : started.running();
    }

    /** How many runs this worker has recorded as finished. */
    public long done() {
        return verdicts.done.sum();
    }

    /** How many attempts this worker has scheduled a retry for, after a failure, a crash or its own closing. */
    public long retried() {
        return verdicts.retried.sum();
    }

    /** How many dead letters this worker has made. {@link TimerQueue#deadCount} says how many there are. */
    public long dead() {
        return verdicts.dead.sum();
    }

    /**
     * How many outcomes this worker has left out, with their writes, because the timer was cancelled or replaced while
     * its handler ran.
     */
    public long superseded() {
        return verdicts.superseded.sum();
    }

    /** Whether it has been started, and has neither finished closing nor {@linkplain #failure failed}. */
    public boolean isRunning() {
        WorkerLoop started = loop;
        return started != null && started.isAlive();
    }

    /** Why the worker stopped by itself, if it did: it was fenced, or its store failed or closed. That is logged too. */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(loop).map(WorkerLoop::failure);
    }

    /** Takes no more timers, waits for the running handlers, and records their outcomes. Closing again does nothing. */
    @Override
    public void close() {
        close(Duration.ofNanos(Long.MAX_VALUE));
    }

    /**
     * As {@link #close()}, but interrupts the handlers that are still running after this long, and waits about a second
     * more. Unless they finish by then, their timers stay due, and are not charged with a failure. Called by a handler, neither method waits.
     *
     * @return whether every handler ended in time
     * @throws IllegalStateException inside a transaction, which the worker's last commit would wait for
     */
    public boolean close(Duration patience) {
        if (queue.store.isInTransaction()) {
            throw new IllegalStateException(
                    "A worker cannot be closed inside a transaction, since it waits for a commit");
        }
        long nanos = NANOSECONDS.convert(patience);
        WorkerLoop started;
        synchronized (this) {
            isClosed = true;
            started = loop;
        }
        return started == null || started.close(nanos);
    }
}
