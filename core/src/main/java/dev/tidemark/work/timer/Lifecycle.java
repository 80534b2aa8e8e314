package dev.tidemark.work.timer;

import dev.tidemark.work.shared.Attempts;
import dev.tidemark.work.shared.Ending;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The life of a timer, as one pure function from its state and an event to its next state. {@code docs/timers.md} shows
 * it as a table. Whatever needs the user's code, such as the time or the next occurrence, comes with the event.
 *
 * <p>An attempt's ending is for the work with the attempt's {@link Timer#id}, whatever has moved that or given it a new
 * payload since. If the identity has other work or none, the ending is superseded.
 */
public final class Lifecycle {
    // Counts of crashes in a row. They are far below a retry's attempts, since each one takes the whole process down.
    private static final int CRASHES_TO_QUARANTINE = 2;
    public static final int CRASHES_TO_GIVE_UP = 4;
    /** Beside a handler that never ends, a timer in quarantine may never get to crash alone. */
    private static final int MORE_CRASHES_IN_COMPANY = 3;
    /** A handler that is very slow to kill outlives every quarantine. */
    private static final int MAX_CRASHES = 25;

    private Lifecycle() {}

    /** What an identity has: its timer, the dead letter that the event is about, and whether its handler is running. */
    public record State(@Nullable Timer timer, @Nullable Timer letter, boolean isRunning) {
        static final State ABSENT = new State(null, null, false);
    }

    /** The timer and the letter after an event. Each is the same object as before if it is unchanged. */
    public record Step(@Nullable Timer timer, @Nullable Timer letter, Result result) {}

    public enum Result {
        DONE,
        DEFERRED,
        RETRIED,
        DEAD,
        SUPERSEDED,
        /** An event other than an ending has had its effect. */
        ACCEPTED,
        IGNORED
    }

    sealed interface Event {}

    record Schedule(Timer timer) implements Event {}

    /** {@code first} is what a new rule would schedule. An occurrence after {@code latest} came from a fast clock. */
    record Repeat(Timer first, Instant latest) implements Event {}

    record Cancel() implements Event {}

    record RunNow(Instant now) implements Event {}

    public record Start(Instant now) implements Event {}

    record Redrive() implements Event {}

    /**
     * The end of an attempt.
     *
     * @param isLate whether its timeout or its stop has been recorded already
     * @param nextOccurrence {@link Instant#MAX} if there is none
     */
    public record End(
            Timer attempted, Ending ending, boolean isLate, Instant now, Instant nextOccurrence, Backoff retry)
            implements Event {}

    public static Step next(State state, Event event) {
        Timer timer = state.timer();
        if (event instanceof End end) {
            Timer current = timer != null && timer.id() == end.attempted().id() ? timer : null;
            if (end.isLate()) {
                return endLate(state, current, end);
            }
            return current == null ? unchanged(state, Result.SUPERSEDED) : end(state, current, end);
        }
        if (event instanceof Schedule schedule) {
            return accepted(state, schedule.timer());
        }
        if (event instanceof Repeat repeat) {
            return accepted(state, timer == null ? repeat.first() : repeat(timer, repeat));
        }
        if (event instanceof Redrive) {
            return redrive(state);
        }
        if (timer == null) {
            return unchanged(state, Result.IGNORED);
        }
        if (event instanceof RunNow run) {
            return accepted(state, timer.dueAt().isAfter(run.now()) ? runEarly(timer, run.now()) : timer);
        }
        if (event instanceof Start start) {
            boolean mayStart = !state.isRunning() && !timer.dueAt().isAfter(start.now());
            return unchanged(state, mayStart ? Result.ACCEPTED : Result.IGNORED);
        }
        return accepted(state, null);
    }

    /** Whether the timer may have killed the process, and so must run in quarantine. */
    public static boolean isSuspect(Timer timer, Backoff retry) {
        Attempts attempts = timer.history().attempts();
        return attempts.crashes() >= CRASHES_TO_QUARANTINE
                || (attempts.crashes() > 0 && crashesLeft(attempts, retry) <= 1);
    }

    private static long crashesLeft(Attempts attempts, Backoff retry) {
        return Math.min(CRASHES_TO_GIVE_UP, retry.maxAttempts() - attempts.failures()) - attempts.crashes();
    }

    private static Timer repeat(Timer timer, Repeat repeat) {
        History history = timer.history();
        Timer first = repeat.first();
        if (!history.rule().equals(first.history().rule())) {
            return first;
        }
        Timer same = timer.payload().equals(first.payload()) ? timer : timer.withPayload(first.payload());
        if (history.firstDueAt().isAfter(repeat.latest())) {
            return same.movedTo(first.dueAt(), history.next(first.dueAt()));
        }
        boolean waitsTooLong = history.attempts().ended() > 0 && timer.dueAt().isAfter(repeat.latest());
        return waitsTooLong ? same.movedTo(first.dueAt(), history) : same;
    }

    /** A recurring timer keeps the time of its occurrence, which {@link Recurrences} then schedules again. */
    private static Timer runEarly(Timer timer, Instant now) {
        History history = timer.history();
        boolean keepsFirst = history.recurs() || history.firstDueAt().isBefore(now);
        return timer.movedTo(now, keepsFirst ? history : history.with(now, history.attempts()));
    }

    private static Step redrive(State state) {
        Timer letter = state.letter();
        Timer timer = state.timer();
        if (letter == null || (timer != null && (state.isRunning() || !isNextOccurrence(timer, letter)))) {
            return unchanged(state, Result.IGNORED);
        }
        // With no timer this is a new scheduling, so a recurrence that was cancelled stays so. With one, the later
        // occurrences get their payload from this run, so it must be the latest.
        History into = timer == null ? History.fresh(letter.dueAt(), "", 0) : timer.history();
        Timer revived = (timer == null ? letter : timer)
                .movedTo(letter.dueAt(), letter.history().redrivenInto(into));
        return new Step(revived, null, Result.ACCEPTED);
    }

    /** Such a timer can give way to the letter, because finishing that schedules it again. */
    private static boolean isNextOccurrence(Timer timer, Timer letter) {
        History history = timer.history();
        return history.recurs()
                && history.rule().equals(letter.history().rule())
                && history.attempts().ended() == 0
                && !history.isRedriven()
                && timer.dueAt().equals(history.firstDueAt());
    }

    private static Step end(State state, Timer timer, End end) {
        Attempts attempts = timer.history().attempts().after(end.ending());
        return switch (end.ending().kind()) {
            case DONE, AGAIN -> new Step(following(timer, end), null, Result.DONE);
            case KEEP -> move(timer, attempts, retryAt(end, attempts.ended() - attempts.failures()), Result.DEFERRED);
            case DEFER -> move(timer, attempts, end.ending().time(), Result.DEFERRED);
            case DEAD -> giveUp(timer, attempts, end);
            case FAILED ->
                attempts.failures() >= end.retry().maxAttempts()
                        ? giveUp(timer, attempts, end)
                        : move(timer, attempts, retryAt(end, attempts.failures()), Result.RETRIED);
            case CRASHED, CRASHED_IN_GROUP, CRASHED_IN_QUARANTINE, CRASHED_ALONE -> crash(timer, attempts, end);
            case STOPPED -> move(timer, attempts, timer.dueAt(), Result.RETRIED);
            case SKIPPED -> unchanged(state, Result.IGNORED);
        };
    }

    private static Step crash(Timer timer, Attempts attempts, End end) {
        Ending.Kind kind = end.ending().kind();
        boolean wasInQuarantine = kind != Ending.Kind.CRASHED;
        long left =
                crashesLeft(attempts, end.retry()) + (kind == Ending.Kind.CRASHED_ALONE ? 0 : MORE_CRASHES_IN_COMPANY);
        if ((wasInQuarantine && kind != Ending.Kind.CRASHED_IN_GROUP && left <= 0)
                || attempts.crashes() >= MAX_CRASHES) {
            return giveUp(timer, attempts, end);
        }
        // Most crashes are no handler's doing, so the first costs a timer nothing. One that was in quarantine stays
        // ahead of those that ran beside it, to be alone next time.
        boolean keepsItsPlace = attempts.crashes() == 1 || wasInQuarantine;
        return move(timer, attempts, keepsItsPlace ? timer.dueAt() : end.now(), Result.RETRIED);
    }

    /** The attempt has become a retry or a dead letter. A success undoes that, and {@code dead} makes it final. */
    private static Step endLate(State state, @Nullable Timer current, End end) {
        Timer timer = state.timer();
        History attempted = end.attempted().history();
        boolean isSameScheduling =
                timer == null ? !attempted.recurs() : timer.history().schedulingId() == attempted.schedulingId();
        Timer letter = isSameScheduling ? state.letter() : null;
        Timer work = letter == null ? current : end.attempted().withPayload((timer == null ? letter : timer).payload());
        if (work == null) {
            return unchanged(state, Result.SUPERSEDED);
        }
        if (end.ending().isDone()) {
            return new Step(following(work, end), letter == null ? state.letter() : null, Result.DONE);
        }
        if (end.ending().kind() != Ending.Kind.DEAD || current == null) {
            return unchanged(state, Result.IGNORED);
        }
        return giveUp(current, attempted.attempts().after(end.ending()), end);
    }

    /** What the scheduling goes on with once this work is over, if anything. */
    private static @Nullable Timer following(Timer timer, End end) {
        History history = timer.history();
        if (end.ending().kind() == Ending.Kind.AGAIN) {
            // Putting one occurrence off must not shift those after it.
            Instant time = end.ending().time();
            return timer.movedTo(time, history.next(history.recurs() ? history.firstDueAt() : time));
        }
        return history.recurs() ? timer.movedTo(end.nextOccurrence(), history.next(end.nextOccurrence())) : null;
    }

    private static Instant retryAt(End end, long count) {
        Duration delay = Duration.ofNanos(end.retry().delayNanos(end.attempted().id(), count));
        return end.now().isAfter(end.nextOccurrence().minus(delay))
                ? end.nextOccurrence()
                : end.now().plus(delay);
    }

    private static Step giveUp(Timer timer, Attempts attempts, End end) {
        return new Step(
                following(timer, end),
                move(timer, attempts, end.now(), Result.DEAD).timer(),
                Result.DEAD);
    }

    private static Step move(Timer timer, Attempts attempts, Instant time, Result result) {
        History history = timer.history();
        return new Step(timer.movedTo(time, history.with(history.firstDueAt(), attempts)), null, result);
    }

    private static Step accepted(State state, @Nullable Timer timer) {
        return new Step(timer, state.letter(), Result.ACCEPTED);
    }

    private static Step unchanged(State state, Result result) {
        return new Step(state.timer(), state.letter(), result);
    }
}
