package dev.tidemark.work.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tidemark.FencedException;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.work.Handler;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The thread of a started {@link Worker}. It decides when a round is worth its commit, and watches the handlers. */
public final class WorkerLoop {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");
    /** A sleeping thread is not told when the clock is set, its owner fenced or its store failed, so it looks this often. */
    private static final long GLANCE_NANOS = MILLISECONDS.toNanos(500);
    /** How long an interrupted handler has to return before its place is given to another. */
    private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(1000);
    /** How long, under a backlog, an ending waits for others to share its commit. */
    public static final long LINGER_NANOS = MILLISECONDS.toNanos(5);
    /** A handler that has run for this many times as long is not waited for. */
    private static final int LINGERS_TO_BE_SLOW = 4;

    private final TimerQueue queue;
    private final WorkerSettings settings;
    private final Rounds rounds;
    private final Handler<ScheduledTimer> handler;
    private final long lingerNanos;
    private final Thread thread;
    private final ExecutorService ownThreads;
    private final Executor executor;

    private final Set<Attempt> running = ConcurrentHashMap.newKeySet();
    private final List<Attempt> ended = new ArrayList<>();
    /** Ended from outside. Their handlers have given up their places, and may yet return an outcome. */
    private final List<Attempt> overdue = new ArrayList<>();

    private final List<Attempt> rejected = new ArrayList<>();
    private long firstEndedNanos;
    private long glancedNanos = System.nanoTime();
    private boolean wasHeldUp;

    private volatile boolean isRung = true;
    private volatile boolean isClosing;
    private volatile boolean isCuttingShort;
    private volatile boolean hasCutShort;
    private volatile @Nullable Throwable failure;

    public WorkerLoop(
            TimerQueue queue,
            WorkerSettings settings,
            Verdicts verdicts,
            Handler<ScheduledTimer> handler,
            long lingerNanos) {
        this.queue = queue;
        this.settings = settings;
        this.rounds =
                new Rounds(queue, verdicts, settings.clock()::instant, System::nanoTime, settings.tenantColumns());
        this.handler = handler;
        this.lingerNanos = lingerNanos;
        String name = "tidemark-worker-" + queue.name();
        this.thread = new Thread(this::run, name);
        this.ownThreads = Executors.newCachedThreadPool(task -> {
            Thread own = new Thread(task, name + "-handler");
            own.setDaemon(true); // One that hangs must not keep the process alive.
            return own;
        });
        this.executor = settings.executor() != null ? settings.executor() : ownThreads;
    }

    public void start() {
        Worker.attach(queue, () -> {
            isRung = true;
            LockSupport.unpark(thread);
        });
        try {
            rounds.recover();
            thread.setDaemon(false);
            thread.start();
        } catch (RuntimeException | Error e) {
            rounds.end();
            throw e;
        }
    }

    private void run() {
        try {
            while (!isClosing
                    || !running.isEmpty()
                    || !ended.isEmpty()
                    || overdue.stream().anyMatch(Attempt::hasLateOutcome)) {
                step();
            }
            rounds.retryUnrecorded();
        } catch (Throwable e) {
            failure = e;
            logStop(e);
        } finally {
            running.forEach(attempt -> attempt.stop(new Attempt.CutShort()));
            running.forEach(Attempt::abandon);
            ended.forEach(Attempt::abandon);
            overdue.forEach(Attempt::abandon);
            running.clear();
            ownThreads.shutdown();
            rounds.end();
        }
    }

    private void logStop(Throwable cause) {
        String stopped = "The worker of '" + queue.name() + "' has stopped";
        if (cause instanceof FencedException) {
            LOG.log(Level.ERROR, stopped + ". Each TimerQueue.open takes the queue over, so open it once", cause);
        } else if (queue.store.failure().isPresent()) {
            // The store has logged the error itself.
            LOG.log(Level.WARNING, stopped + ", since its store has failed", cause);
        } else {
            LOG.log(Level.ERROR, stopped, cause);
        }
    }

    private void step() {
        long nowNanos = System.nanoTime();
        if (nowNanos - glancedNanos >= GLANCE_NANOS) {
            glancedNanos = nowNanos;
            glance();
        }
        long untilTimeout = watchHandlers(nowNanos);
        long untilRound = nanosUntilRound(nowNanos);
        if (untilRound <= 0) {
            round();
        } else if (!isClosing || !running.isEmpty()) {
            Thread.interrupted(); // A handler that the executor ran on this thread can have left it set.
            LockSupport.parkNanos(this, Math.min(GLANCE_NANOS, Math.min(untilRound, untilTimeout)));
        }
    }

    private void glance() {
        queue.store.failure().ifPresent(cause -> {
            throw new OutcomeUnknownException("The store refuses writes until it is reopened: " + cause, cause);
        });
        queue.committer.checkMayWrite(queue.rows.due());
        if (wasHeldUp) {
            rounds.endOutlivedTrial();
            rounds.retryUnrecorded();
            isRung = true;
        }
        List<Attempt> again = List.copyOf(rejected);
        rejected.clear();
        again.forEach(this::submit);
    }

    /** Applies timeouts, collects what has ended, and returns the nanoseconds until the next timeout. */
    private long watchHandlers(long nowNanos) {
        long untilTimeout = Long.MAX_VALUE;
        if (isClosing) {
            rejected.forEach(attempt -> attempt.stop(new Attempt.Skipped()));
            rejected.clear();
        }
        for (Iterator<Attempt> each = running.iterator(); each.hasNext(); ) {
            Attempt attempt = each.next();
            if (isCuttingShort && !attempt.isOver(PATIENCE_NANOS, nowNanos)) {
                attempt.stop(new Attempt.CutShort());
                hasCutShort = true;
            }
            untilTimeout = Math.min(untilTimeout, attempt.enforce(settings.timeoutNanos(), nowNanos));
            if (attempt.isOver(PATIENCE_NANOS, nowNanos)) {
                collect(attempt, nowNanos);
                each.remove();
                if (attempt.mayEndAgain()) {
                    overdue.add(attempt);
                }
            }
        }
        for (Attempt attempt : overdue) {
            if (attempt.hasLateOutcome()) {
                attempt.endAgain();
                collect(attempt, nowNanos);
            }
        }
        overdue.removeIf(attempt -> !attempt.mayEndAgain());
        return untilTimeout;
    }

    private void collect(Attempt attempt, long nowNanos) {
        firstEndedNanos = ended.isEmpty() ? nowNanos : firstEndedNanos;
        ended.add(attempt);
    }

    private long nanosUntilRound(long nowNanos) {
        if (!ended.isEmpty()) {
            boolean isWorthWaiting = rounds.hasBacklog()
                    && 2 * ended.size() < settings.concurrency()
                    && running.stream()
                            .anyMatch(attempt -> nowNanos - attempt.chosenNanos < LINGERS_TO_BE_SLOW * lingerNanos);
            return isWorthWaiting ? firstEndedNanos + lingerNanos - nowNanos : 0;
        }
        if (room() == 0) {
            return Long.MAX_VALUE;
        }
        if (isRung || rounds.isUnfinished()) {
            return 0;
        }
        if (rounds.hasBacklog()) {
            return Long.MAX_VALUE;
        }
        Instant now = settings.clock().instant();
        Instant wakesAt = queue.timetable.alarm.wakesAt();
        return wakesAt.isAfter(now.plusNanos(GLANCE_NANOS))
                ? GLANCE_NANOS
                : NANOSECONDS.convert(Duration.between(now, wakesAt));
    }

    private int room() {
        return isClosing ? 0 : settings.concurrency() - running.size();
    }

    private void round() {
        isRung = false;
        List<Attempt> begun = rounds.next(ended, room(), running.size());
        ended.clear();
        wasHeldUp = rounds.isHeldUp();
        running.addAll(begun);
        begun.forEach(this::submit);
    }

    private void submit(Attempt attempt) {
        try {
            executor.execute(() -> {
                attempt.run(handler, () -> Worker.isStillWanted(queue, attempt.timer));
                LockSupport.unpark(thread);
            });
        } catch (RejectedExecutionException e) {
            if (executor instanceof ExecutorService service && service.isShutdown()) {
                throw e;
            }
            rejected.add(attempt); // The timer is not at fault, so it keeps its attempt.
        }
    }

    /** Returns whether every handler ended by itself. An interrupt ends the wait as the deadline does, and stays set. */
    public boolean close(long patienceNanos) {
        isClosing = true;
        LockSupport.unpark(thread);
        Thread caller = Thread.currentThread();
        if (caller.equals(thread) || running.stream().anyMatch(attempt -> attempt.runsOn(caller))) {
            return false; // It would be waiting for itself.
        }
        boolean isInterrupted = !awaitEnd(patienceNanos);
        isCuttingShort = true;
        LockSupport.unpark(thread);
        while (thread.isAlive()) {
            isInterrupted |= !awaitEnd(Long.MAX_VALUE);
        }
        if (isInterrupted) {
            caller.interrupt();
        }
        return !hasCutShort;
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
        return running.size();
    }

    public boolean isAlive() {
        return failure == null && thread.isAlive();
    }

    @Nullable
    public Throwable failure() {
        return failure;
    }
}
