package dev.tidemark.work.worker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.background.Scheduler;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.shared.Ending.Kind;
import dev.tidemark.work.timer.Lifecycle;
import dev.tidemark.work.timer.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a timer's handler. A timeout or the worker's closing interrupts it, and it then has a second to return.
 * After that it gives up its place, and that reason is reported as its ending. The timer stays in hand until the
 * handler is out <em>and</em> every report is recorded. So no other attempt can have begun, and a late outcome still
 * counts.
 */
final class Attempt {
    private static final long PATIENCE_NANOS = SECONDS.toNanos(1);
    static final Ending SKIPPED = Ending.of(Kind.SKIPPED, "");

    /** It has no payload, which only the handler's thread holds. */
    final Timer timer;

    final long chosenNanos = System.nanoTime();
    private final Rounds rounds;
    private final WorkerSettings settings;

    private @Nullable Thread thread;
    private @Nullable Ending stoppedBy;
    private boolean isOut;
    private boolean hasReported;
    private int unrecorded;
    private long startedNanos;
    private long offerAgainNanos;

    /** The timer's identity must be in hand already. */
    Attempt(Timer timer, Rounds rounds) {
        this.timer = timer;
        this.rounds = rounds;
        this.settings = rounds.settings;
    }

    /** Does nothing if the attempt has begun or ended. */
    void run(Function<Timer, Ending> handler) {
        synchronized (this) {
            if (isOut || thread != null) {
                return;
            }
            thread = Thread.currentThread();
            startedNanos = System.nanoTime();
        }
        Future<?> deadline = null;
        Ending result = null;
        Throwable thrown = null;
        try {
            if (settings.timeoutNanos < Long.MAX_VALUE) {
                deadline = Scheduler.cancellableAfter(settings.timeoutNanos, this::timeOut);
            }
            result = rounds.readIfStillWanted(timer).map(handler).orElse(SKIPPED);
        } catch (Throwable e) {
            thrown = e;
        }
        while (runsOn(Thread.currentThread())) {
            try {
                leave(settings.retry.judge(thrown == null ? requireNonNull(result) : Ending.failed(thrown)));
            } catch (
                    OutOfMemoryError e) { // An attempt that never reported would keep its place and its timer for good.
                LockSupport.parkNanos(PATIENCE_NANOS / 10);
            }
        }
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private void leave(Ending result) {
        Instant now = rounds.clock.get();
        Instant next = rounds.timetable.nextOccurrence(timer, now);
        synchronized (this) {
            Ending ending = result;
            if (stoppedBy != null) {
                Thread.interrupted(); // It was meant for the handler, and the thread may be someone else's.
                boolean hasThrown = result.cause() != null;
                if (hasReported) {
                    ending = hasThrown ? SKIPPED : result;
                } else if (hasThrown || result.kind() == Kind.KEEP || result.kind() == Kind.DEFER) {
                    ending = stoppedBy.withWrites(result.writes());
                }
            }
            thread = null;
            end(ending, now, next);
        }
    }

    private void timeOut() {
        TimeoutException timeout =
                new TimeoutException("The handler ran for longer than " + Duration.ofNanos(settings.timeoutNanos));
        timeout.setStackTrace(stack());
        stop(settings.retry.judge(Ending.failed(timeout)));
    }

    /** Interrupts the handler, or keeps it from starting. Returns whether it was running. */
    synchronized boolean stop(Ending reason) {
        skipUnlessStarted();
        if (thread != null && stoppedBy == null) {
            stoppedBy = reason;
            thread.interrupt();
            Scheduler.after(PATIENCE_NANOS, () -> giveUpItsPlace(reason));
        }
        return thread != null;
    }

    synchronized void skipUnlessStarted() {
        if (thread == null && !isOut) {
            end(SKIPPED, Instant.EPOCH, Instant.MAX);
        }
    }

    private void giveUpItsPlace(Ending reason) {
        if (stack().length > 0) {
            Instant now = rounds.clock.get();
            Instant next = rounds.timetable.nextOccurrence(timer, now);
            synchronized (this) {
                if (!isOut) {
                    report(reason, now, next);
                }
            }
        }
    }

    /** Ends an attempt whose handler is not running. */
    synchronized void end(Ending ending, Instant now, Instant nextOccurrence) {
        isOut = true;
        rounds.tenants.leave(timer.identity());
        report(ending, now, nextOccurrence);
    }

    private void report(Ending ending, Instant now, Instant next) {
        Lifecycle.End end = new Lifecycle.End(timer, ending, hasReported, now, next, settings.retry);
        hasReported = true;
        unrecorded++;
        rounds.post(new Report(this, end, startedNanos == 0 ? 0 : System.nanoTime() - startedNanos));
    }

    /** One of its reports has been committed, or never will be. */
    synchronized void recorded() {
        if (--unrecorded == 0 && isOut) {
            rounds.timetable.inHand.release(List.of(timer.identity()));
        }
    }

    /** Whether an executor should be given it again. One can refuse a task, drop it, or be stuck in another. */
    synchronized boolean needsOffer(long nowNanos) {
        boolean isDue = thread == null && !isOut && nowNanos - chosenNanos > 2 * offerAgainNanos;
        offerAgainNanos = isDue ? nowNanos - chosenNanos : offerAgainNanos;
        return isDue;
    }

    synchronized void wasRefused() {
        offerAgainNanos = 0;
    }

    synchronized boolean runsOn(Thread other) {
        return other.equals(thread);
    }

    /** Such a handler never returns, and the exit waits for the shutdown hooks. */
    boolean isCallingExit() {
        return Stream.of(stack())
                .anyMatch(frame -> frame.getClassName().equals("java.lang.Runtime")
                        && frame.getMethodName().equals("exit"));
    }

    private synchronized StackTraceElement[] stack() {
        return thread == null ? new StackTraceElement[0] : thread.getStackTrace();
    }
}
