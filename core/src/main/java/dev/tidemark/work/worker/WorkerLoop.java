package dev.tidemark.work.worker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.FencedException;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.timer.Lifecycle.Result;
import dev.tidemark.work.timer.Timer;
import dev.tidemark.work.timer.Timetable;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a started worker. Its own decides when a round is worth its commit. Handlers, a given executor, the
 * listener and the log run on others, and deadlines on the {@link Scheduler}, so none of them waits for another.
 */
public final class WorkerLoop {
    /** A sleeping thread is not told when the clock is set, its owner fenced or its store failed, so it looks this often. */
    private static final long GLANCE_NANOS = MILLISECONDS.toNanos(500);
    /** How long a close waits after its interrupts: a second for the handlers, and the rest for the last commit. */
    private static final long LAST_COMMIT_NANOS = SECONDS.toNanos(3);

    private static final int MAX_UNANNOUNCED = 10_000;
    private static final Ending CLOSED = Ending.of(Ending.Kind.STOPPED, "The worker closed during the attempt");

    private final Timetable timetable;
    private final WorkerSettings settings;
    private final Function<Timer, Ending> handler;
    private final Thread thread;
    private final ExecutorService ownThreads;
    private final List<ExecutorService> announcing;
    private final Announcer announcer;
    private final OrderlyExit exit;
    private final Rounds rounds;
    private long glancedNanos = System.nanoTime();

    private volatile Instant lastReading;
    private volatile boolean isClosing;
    private volatile @Nullable Throwable failure;

    /** Starts the worker. */
    public WorkerLoop(
            Timetable timetable,
            WorkerSettings settings,
            Map<Result, LongAdder> counts,
            Function<Timer, Ending> handler) {
        this.timetable = timetable;
        this.settings = settings;
        this.handler = handler;
        this.lastReading = settings.clock.instant();
        this.thread = new Thread(this::run, "tidemark-worker-" + timetable.name);
        this.ownThreads = Executors.newCachedThreadPool(daemons("-handler"));
        this.announcing = List.of(inOrder("-log"), inOrder("-listener"));
        this.announcer = new Announcer(timetable.name, settings, counts, announcing.get(0), announcing.get(1));
        this.exit = timetable.committer.store().attachment(OrderlyExit.class, OrderlyExit::new);
        this.rounds = new Rounds(
                timetable,
                settings,
                announcer,
                this::now,
                System::nanoTime,
                ownThreads,
                () -> LockSupport.unpark(thread));
        try {
            rounds.recover();
            exit.watch(rounds);
            thread.setDaemon(false);
            thread.start();
        } catch (RuntimeException | Error e) {
            end();
            throw e;
        }
    }

    /** A handler that hangs must not keep the process alive. */
    private ThreadFactory daemons(String suffix) {
        return task -> {
            Thread own = new Thread(task, thread.getName() + suffix);
            own.setDaemon(true);
            return own;
        };
    }

    private ExecutorService inOrder(String suffix) {
        return new ThreadPoolExecutor(
                0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(MAX_UNANNOUNCED), daemons(suffix));
    }

    /** Does a worker's rounds and all else on this thread, until each timer that is due now has had an attempt. */
    public static long runDue(
            Timetable timetable,
            WorkerSettings settings,
            Map<Result, LongAdder> counts,
            Function<Timer, Ending> handler) {
        Instant now = settings.clock.instant();
        Announcer announcer = new Announcer(timetable.name, settings, counts, Runnable::run, Runnable::run);
        OrderlyExit exit = timetable.committer.store().attachment(OrderlyExit.class, OrderlyExit::new);
        WorkerSettings untimed = settings.clone();
        untimed.timeoutNanos = Long.MAX_VALUE;
        Rounds rounds = new Rounds(timetable, untimed, announcer, () -> now, System::nanoTime, Runnable::run, () -> {});
        AtomicLong made = new AtomicLong();
        AtomicReference<Error> error = new AtomicReference<>();
        try {
            rounds.recover();
            exit.watch(rounds);
            rounds.freeze();
            while (rounds.isRung || !rounds.isIdle()) {
                boolean mayGoOn = error.get() == null && !Thread.currentThread().isInterrupted();
                rounds.next(mayGoOn ? 1 : 0)
                        .forEach(attempt -> attempt.run(timer -> {
                            made.incrementAndGet();
                            Ending ending = handler.apply(timer);
                            error.set(ending.cause() instanceof Error thrown ? thrown : null);
                            return ending;
                        }));
            }
            rounds.catchUp();
        } finally {
            exit.forget(rounds);
            rounds.end();
        }
        if (error.get() != null) {
            throw error.get();
        }
        return made.get();
    }

    private Instant now() {
        try {
            lastReading = requireNonNull(settings.clock.instant(), "The clock returned null");
        } catch (Throwable e) {
            announcer.warnOnce("has a clock that throws, and goes by its last reading meanwhile", e);
        }
        return lastReading;
    }

    private void run() {
        OutOfMemoryError shortage = null;
        try {
            while (!isClosing || !rounds.isIdle()) {
                try {
                    if (shortage != null) {
                        announcer.warnOnce("ran out of memory, and tries again", shortage);
                    }
                    step();
                } catch (OutOfMemoryError e) { // Handlers can use up the heap or the threads for a while.
                    shortage = e; // A warning takes memory too.
                    LockSupport.parkNanos(GLANCE_NANOS);
                    rounds.isRung = true;
                }
            }
            rounds.catchUp();
        } catch (Throwable e) {
            failure = e;
            boolean hasFailed = timetable.committer.store().failure().isPresent(); // The store has logged that itself.
            String why = e instanceof FencedException
                    ? ". Each TimerQueue.open takes the queue over, so open it once"
                    : hasFailed ? ", since its store has failed" : "";
            announcer.log(
                    hasFailed ? Level.WARNING : Level.ERROR,
                    "The worker of '" + timetable.name + "' has stopped" + why,
                    e);
        } finally {
            end();
        }
    }

    private void end() {
        exit.forget(rounds);
        rounds.end();
        rounds.running.forEach(attempt -> attempt.stop(CLOSED));
        rounds.running.clear();
        ownThreads.shutdown();
        announcing.forEach(ExecutorService::shutdown);
        try {
            for (ExecutorService service : announcing) {
                service.awaitTermination(GLANCE_NANOS, NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void step() {
        long nowNanos = System.nanoTime();
        if (nowNanos - glancedNanos >= GLANCE_NANOS) {
            glancedNanos = nowNanos;
            glance(nowNanos);
        }
        if (isClosing) {
            rounds.running.forEach(Attempt::skipUnlessStarted);
        }
        long untilRound = nanosUntilRound(nowNanos);
        if (untilRound <= 0) {
            submit(rounds.next(isClosing ? 0 : settings.concurrency));
        } else if (!isClosing || !rounds.isIdle()) {
            Thread.interrupted(); // An outcome's writes can have left it set.
            LockSupport.parkNanos(this, Math.min(GLANCE_NANOS, untilRound));
        }
    }

    private void glance(long nowNanos) {
        timetable.committer.store().failure().ifPresent(cause -> {
            throw new OutcomeUnknownException("The store refuses writes until it is reopened: " + cause, cause);
        });
        timetable.committer.checkMayWrite(timetable.rows.due());
        rounds.catchUp();
        if (isClosing && rounds.running.stream().anyMatch(Attempt::isCallingExit)) {
            rounds.noteExit();
        }
        submit(rounds.running.stream()
                .filter(attempt -> attempt.needsOffer(nowNanos))
                .toList());
    }

    private long nanosUntilRound(long nowNanos) {
        long untilCommit = rounds.nanosUntilCommit(nowNanos);
        if (untilCommit < Long.MAX_VALUE || isClosing || rounds.running.size() >= settings.concurrency) {
            return untilCommit;
        }
        Instant wakesAt = rounds.wakesAt;
        if (rounds.isRung || wakesAt.equals(Instant.MIN)) {
            return rounds.isRung ? 0 : Long.MAX_VALUE;
        }
        Instant now = now();
        if (now.isBefore(rounds.lookedAt) || !now.isBefore(wakesAt)) {
            return 0;
        }
        return wakesAt.getEpochSecond() - now.getEpochSecond() > 1
                ? GLANCE_NANOS
                : Duration.between(now, wakesAt).toNanos();
    }

    /** A given executor can block, or run the task on the thread that offers it. */
    private void submit(List<Attempt> attempts) {
        Executor given = settings.executor;
        if (isClosing || attempts.isEmpty()) {
            return;
        }
        if (given == null) {
            offer(attempts, ownThreads);
        } else {
            ownThreads.execute(() -> offer(attempts, given));
        }
    }

    private void offer(List<Attempt> attempts, Executor executor) {
        for (Attempt attempt : attempts) {
            try {
                executor.execute(() -> attempt.run(handler));
            } catch (Throwable e) { // The timer is not at fault, so it keeps its attempt.
                attempt.wasRefused();
                announcer.warnOnce("has an executor that refuses tasks, and offers them again twice a second", e);
            }
        }
    }

    public void stop() {
        isClosing = true;
        LockSupport.unpark(thread);
    }

    /** Returns whether every handler ended by itself. An interrupt ends the wait as the deadline does, and stays set. */
    public boolean close(long patienceNanos) {
        stop();
        Thread caller = Thread.currentThread();
        if (caller.equals(thread) || rounds.running.stream().anyMatch(attempt -> attempt.runsOn(caller))) {
            return false; // It would be waiting for itself.
        }
        boolean isInterrupted = !awaitEnd(patienceNanos);
        boolean hasCutShort = false;
        for (Attempt attempt : rounds.running) {
            hasCutShort |= attempt.stop(CLOSED);
        }
        isInterrupted |= !awaitEnd(LAST_COMMIT_NANOS);
        if (isInterrupted) {
            caller.interrupt();
        }
        return !hasCutShort && !thread.isAlive();
    }

    /** Returns false if it was interrupted. */
    private boolean awaitEnd(long nanos) {
        try {
            NANOSECONDS.timedJoin(thread, nanos);
            return true;
        } catch (InterruptedException e) {
            return false;
        }
    }

    public int running() {
        return rounds.running.size();
    }

    public boolean isAlive() {
        return failure == null && thread.isAlive();
    }

    public @Nullable Throwable failure() {
        return failure;
    }
}
