package dev.tidemark.work;

import dev.tidemark.Key;
import java.time.Instant;
import java.util.Optional;

/**
 * One scheduling of a timer in a {@link TimerQueue}. Scheduling the same identity again makes a new one, and so does
 * each occurrence of a recurring timer. A retry does not.
 *
 * <pre>{@code
 * timers.get(Key.of("ada", "acme")).map(ScheduledTimer::dueAt);
 * }</pre>
 */
public final class ScheduledTimer {
    private final Key identity;
    private final Instant dueAt;
    private final long rowId;
    private final byte[] payload;
    private final History history;
    private final boolean isDead;

    ScheduledTimer(Key identity, Instant dueAt, long rowId, byte[] payload, History history, boolean isDead) {
        this.identity = identity;
        this.dueAt = dueAt;
        this.rowId = rowId;
        this.payload = payload;
        this.history = history.id() == 0 ? history.withId(rowId) : history;
        this.isDead = isDead;
    }

    /** What the timer is for, such as {@code (userId, tenantId)}. */
    public Key identity() {
        return identity;
    }

    /** When the timer is due, which a retry moves. For a dead letter, when it was given up. */
    public Instant dueAt() {
        return dueAt;
    }

    /** When the timer was due before any retry or redrive. For a recurring one, the time of this occurrence. */
    public Instant firstDueAt() {
        return history.firstDueAt();
    }

    /** Tells this scheduling from earlier and later ones, and lasts through retries. It suits an idempotency key. */
    public long id() {
        return history.id();
    }

    /** A copy of the bytes that were scheduled with the timer. */
    public byte[] payload() {
        return payload.clone();
    }

    /**
     * The number of the attempt that is running or comes next, from 1. For a dead letter, that of its last. Only a
     * {@link Worker} counts attempts.
     */
    public int attempt() {
        return (int) Math.min(Integer.MAX_VALUE, history.attempts() + (isDead ? 0 : 1));
    }

    /** The first 500 characters of why an earlier attempt failed, if one did. */
    public Optional<String> lastError() {
        return Optional.of(history.lastError()).filter(error -> !error.isEmpty());
    }

    /** How the timer recurs, if it does: {@code every PT1H}, {@code daily 09:00 Europe/Oslo} or {@code function}. */
    public Optional<String> recurrence() {
        return Optional.of(history.rule()).filter(rule -> !rule.isEmpty());
    }

    Key dueKey() {
        return Key.of(dueAt).concat(identity);
    }

    long rowId() {
        return rowId;
    }

    History history() {
        return history;
    }

    @Override
    public String toString() {
        return "Timer " + identity + " due " + dueAt;
    }
}
