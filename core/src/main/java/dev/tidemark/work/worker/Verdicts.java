package dev.tidemark.work.worker;

import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.work.FailedAttempts;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Retry;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.timer.History;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** Decides what becomes of a timer after an attempt, writes that, and keeps the worker's counts. */
public final class Verdicts {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");
    // Counts of crashes in a row. They are far below a retry's attempts, since each one takes the whole process down.
    private static final int CRASHES_TO_SUSPECT = 2;
    private static final int CRASHES_TO_CONVICT = 4;
    /** Beside a handler that never ends, a suspect may never get to crash alone. */
    private static final int MORE_CRASHES_IN_COMPANY = 3;
    /** A handler that is very slow to kill outlives every trial. */
    private static final int MAX_CRASHES = 25;

    enum Verdict {
        DONE,
        RETRIED,
        DEAD,
        /** Cancelled or replaced meanwhile. */
        SUPERSEDED,
        /** Kept or skipped, or left as an earlier ending left it. */
        NONE
    }

    public final LongAdder done = new LongAdder();
    public final LongAdder retried = new LongAdder();
    public final LongAdder dead = new LongAdder();
    public final LongAdder superseded = new LongAdder();

    private final TimerQueue queue;
    private final Retry retry;

    public Verdicts(TimerQueue queue, Retry retry) {
        this.queue = queue;
        this.retry = retry;
    }

    /** Whether this timer must run alone, to be judged. */
    public boolean isSuspect(ScheduledTimer timer) {
        History history = timer.history();
        return history.crashes() >= CRASHES_TO_SUSPECT || (history.crashes() > 0 && crashesLeft(history) <= 1);
    }

    private long crashesLeft(History history) {
        return Math.min(CRASHES_TO_CONVICT, retry.maxAttempts() - history.failures()) - history.crashes();
    }

    public Verdict write(Transaction tx, Attempt attempt, Instant now) {
        Verdict verdict = tx.asBookkeeping(() -> record(tx, attempt, now));
        if (verdict != Verdict.SUPERSEDED && attempt.ending() instanceof Attempt.Returned returned) {
            returned.outcome().write(tx);
        }
        return verdict;
    }

    private Verdict record(Transaction tx, Attempt attempt, Instant now) {
        Attempt.Ending ending = attempt.ending();
        queue.attempts.remove(tx, attempt.timer.rowId());
        if (ending instanceof Attempt.Skipped) {
            return Verdict.NONE;
        }
        if (attempt.isLate()) {
            // Writes that throw are no second failure of the same attempt.
            return ending instanceof Attempt.Returned returned
                    ? afterLateReturn(tx, attempt.timer, returned.outcome(), now)
                    : Verdict.NONE;
        }
        ScheduledTimer timer = queue.timetable.takeOut(tx, attempt.timer).orElse(null);
        if (timer == null) {
            return Verdict.SUPERSEDED;
        }
        if (ending instanceof Attempt.Returned returned) {
            return afterReturn(tx, timer, returned.outcome(), now);
        }
        if (ending instanceof Attempt.Failed failed) {
            History history = timer.history().failed(FailedAttempts.describe(failed.cause()));
            return history.failures() >= retry.maxAttempts()
                    ? bury(tx, timer, history, now)
                    : retryAt(tx, timer, history, now.plus(retry.delayAfter(history)));
        }
        if (ending instanceof Attempt.Crashed crashed) {
            return afterCrash(tx, timer, attempt.isOnTrial, crashed.wasAlone(), now);
        }
        return retryAt(tx, timer, timer.history().cutShort("The worker closed during the attempt"), timer.dueAt());
    }

    private Verdict afterReturn(Transaction tx, ScheduledTimer timer, Outcome outcome, Instant now) {
        if (outcome.isDone()) {
            queue.timetable.finish(tx, timer, outcome.againAt(), now);
        } else {
            History history = timer.history().kept();
            retryAt(tx, timer, history, now.plus(retry.delayAfter(history)));
        }
        return outcome.isDone() ? Verdict.DONE : Verdict.NONE;
    }

    /** The timeout has been recorded, as a retry or a dead letter. A success undoes that, and {@code KEEP} does not. */
    private Verdict afterLateReturn(Transaction tx, ScheduledTimer attempted, Outcome outcome, Instant now) {
        Optional<ScheduledTimer> live = queue.get(tx, attempted.identity());
        boolean isSameScheduling = live.map(timer -> timer.schedulingId() == attempted.schedulingId())
                .orElse(!attempted.history().recurs());
        Optional<Row> letter = isSameScheduling ? queue.dead.find(tx, attempted) : Optional.empty();
        if (letter.isEmpty() && queue.timetable.current(tx, attempted).isEmpty()) {
            return Verdict.SUPERSEDED;
        }
        if (!outcome.isDone()) {
            return Verdict.NONE;
        }
        if (letter.isPresent()) {
            queue.dead.remove(tx, letter.get());
            byte[] payload = live.orElse(attempted).payload();
            queue.timetable.put(tx, attempted.identity(), attempted.dueAt(), payload, attempted.history());
        }
        return afterReturn(tx, queue.timetable.takeOut(tx, attempted).orElseThrow(), outcome, now);
    }

    private Verdict afterCrash(Transaction tx, ScheduledTimer timer, boolean isOnTrial, boolean wasAlone, Instant now) {
        History history = timer.history().crashed();
        boolean isConvicted = isOnTrial && crashesLeft(history) + (wasAlone ? 0 : MORE_CRASHES_IN_COMPANY) <= 0;
        if (isConvicted || history.crashes() >= MAX_CRASHES) {
            return bury(tx, timer, history, now);
        }
        // Most crashes are no handler's doing, so the first costs a timer nothing. One that was on trial stays ahead of
        // those that ran beside it, to be alone next time.
        boolean keepsItsPlace = history.crashes() == 1 || isOnTrial;
        return retryAt(tx, timer, history, keepsItsPlace ? timer.dueAt() : now);
    }

    private Verdict retryAt(Transaction tx, ScheduledTimer timer, History history, Instant dueAt) {
        queue.timetable.put(tx, timer.identity(), dueAt, timer.payload(), history);
        return Verdict.RETRIED;
    }

    private Verdict bury(Transaction tx, ScheduledTimer timer, History history, Instant now) {
        queue.dead.add(tx, queue.identityColumns(), timer, history, now);
        queue.timetable.finish(tx, timer, Optional.empty(), now);
        return Verdict.DEAD;
    }

    /** Counts and logs a verdict that has been committed. */
    void announce(Attempt attempt, Verdict verdict) {
        switch (verdict) {
            case DONE -> {
                if (attempt.isLate()) {
                    log(Level.INFO, attempt, "is done after all");
                }
                done.increment();
            }
            case RETRIED -> {
                retried.increment();
                log(Level.WARNING, attempt, "will be tried again");
            }
            case DEAD -> {
                dead.increment();
                log(Level.ERROR, attempt, "is now a dead letter");
            }
            case SUPERSEDED -> {
                if (attempt.ending() instanceof Attempt.Returned returned) {
                    superseded.increment();
                    // Scheduling a running timer again is everyday use, and worth a warning only if writes are lost.
                    if (returned.outcome().hasWrites()) {
                        log(Level.WARNING, attempt, "has been cancelled or replaced, so the writes are left out");
                    }
                } else if (attempt.ending() instanceof Attempt.Failed) {
                    log(Level.WARNING, attempt, "has been cancelled or replaced");
                }
            }
            case NONE -> {
                if (attempt.ending() instanceof Attempt.Failed) {
                    log(Level.WARNING, attempt, "stays as its timeout left it");
                }
            }
        }
    }

    private void log(Level level, Attempt attempt, String fate) {
        Attempt.Ending ending = attempt.ending();
        LOG.log(
                level,
                () -> "Attempt " + attempt.timer.attempt() + " of timer " + attempt.timer.identity() + " in '"
                        + queue.name() + "' " + describe(ending) + ". The timer " + fate,
                ending instanceof Attempt.Failed failed ? failed.cause() : null);
    }

    private static String describe(Attempt.Ending ending) {
        if (ending instanceof Attempt.Returned returned) {
            return "returned " + returned.outcome();
        }
        if (ending instanceof Attempt.Failed) {
            return "failed";
        }
        return "was cut off by "
                + (ending instanceof Attempt.Crashed ? "a crash or a takeover" : "the worker's closing");
    }
}
