package dev.tidemark.work.worker;

import dev.tidemark.work.Handler;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.shared.InHand;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of a timer's handler. A timeout or the worker's closing can end it from outside, but the timer stays in hand
 * until the ending is recorded <em>and</em> the handler has returned. So no other attempt can have begun, and what the
 * handler returns still counts: a success replaces an ending that is not yet being recorded, and any other late outcome
 * is recorded after it.
 */
public final class Attempt {
    sealed interface Ending {}

    record Returned(Outcome outcome) implements Ending {}

    public record Failed(Throwable cause) implements Ending {}

    /** Found by a later worker. It was alone if no other attempt was under way. */
    record Crashed(boolean wasAlone) implements Ending {}

    /** The worker closed and could not wait. */
    record CutShort() implements Ending {}

    /** The handler never started, because the timer was replaced or the worker stopped. */
    public record Skipped() implements Ending {}

    public final ScheduledTimer timer;
    final boolean isOnTrial;
    final long chosenNanos = System.nanoTime();
    private final InHand inHand;

    private @Nullable Ending ending;
    private @Nullable Thread thread;
    private @Nullable Outcome lateOutcome;
    private boolean isOver;
    private boolean isRecorded;
    private boolean isLate;
    private boolean isAbandoned;
    private boolean isReleased;
    private long startedNanos;
    private long interruptedNanos;

    /** The timer's identity must be in hand already. */
    public Attempt(ScheduledTimer timer, boolean isOnTrial, InHand inHand) {
        this.timer = timer;
        this.isOnTrial = isOnTrial;
        this.inHand = inHand;
    }

    public void run(Handler<ScheduledTimer> handler, BooleanSupplier isStillWanted) {
        if (!enter()) {
            return;
        }
        Ending result;
        try {
            result = isStillWanted.getAsBoolean() ? new Returned(Outcome.ofAny(handler, timer)) : new Skipped();
        } catch (Throwable thrown) {
            result = new Failed(thrown);
        }
        leave(result);
    }

    private synchronized boolean enter() {
        if (ending == null) {
            thread = Thread.currentThread();
            startedNanos = System.nanoTime();
        }
        return ending == null;
    }

    private synchronized void leave(Ending result) {
        thread = null;
        if (ending == null) {
            ending = result;
        } else {
            Thread.interrupted(); // It was meant for the handler, and the thread may be someone else's.
            if (result instanceof Returned returned) {
                if (returned.outcome().isDone() && !isOver) {
                    ending = result;
                } else {
                    lateOutcome = returned.outcome();
                }
            }
        }
        releaseIfFinished();
    }

    /** Ends the attempt from outside, unless it has ended, and interrupts its handler. */
    synchronized void stop(Ending reason) {
        if (ending == null) {
            ending = thread == null && reason instanceof CutShort ? new Skipped() : reason;
            interruptedNanos = System.nanoTime();
            if (thread != null) {
                thread.interrupt();
            }
        }
    }

    /** Stops a handler whose time is up, and returns the nanoseconds until it would be. */
    synchronized long enforce(long timeoutNanos, long nowNanos) {
        if (ending != null) {
            return Long.MAX_VALUE;
        }
        long left = thread == null ? timeoutNanos : timeoutNanos - Math.max(0, nowNanos - startedNanos);
        if (left <= 0 && thread != null) {
            TimeoutException timeout =
                    new TimeoutException("The handler ran for longer than " + Duration.ofNanos(timeoutNanos));
            timeout.setStackTrace(thread.getStackTrace());
            stop(new Failed(timeout));
        }
        return left;
    }

    /** Whether there is an ending to record: the handler is out, or has ignored its interrupt for too long. */
    synchronized boolean isOver(long patienceNanos, long nowNanos) {
        isOver = ending != null && (thread == null || nowNanos - interruptedNanos >= patienceNanos);
        return isOver;
    }

    /** Whether an attempt that is over has a late outcome, or can still get one. */
    synchronized boolean mayEndAgain() {
        return thread != null || lateOutcome != null;
    }

    synchronized boolean hasLateOutcome() {
        return isRecorded && lateOutcome != null;
    }

    /** Makes the late outcome the ending to record next. */
    synchronized void endAgain() {
        ending = new Returned(Objects.requireNonNull(lateOutcome));
        lateOutcome = null;
        isRecorded = false;
        isLate = true;
    }

    /** Whether an earlier ending of this attempt has been recorded. */
    synchronized boolean isLate() {
        return isLate;
    }

    synchronized boolean runsOn(Thread other) {
        return other.equals(thread);
    }

    public synchronized Ending ending() {
        return Objects.requireNonNull(ending);
    }

    /** The writes that the handler returned have thrown. */
    synchronized void failAfterAll(Throwable cause) {
        ending = new Failed(cause);
    }

    /** Lets the timer be chosen again, once its handler is out and has left no late outcome. */
    public synchronized void letGo() {
        isRecorded = true;
        releaseIfFinished();
    }

    /** As {@link #letGo}, when no worker is left to record a late outcome. */
    synchronized void abandon() {
        isAbandoned = true;
        letGo();
    }

    private void releaseIfFinished() {
        if (isRecorded && thread == null && (lateOutcome == null || isAbandoned) && !isReleased) {
            isReleased = true;
            inHand.release(List.of(timer.identity()));
        }
    }
}
