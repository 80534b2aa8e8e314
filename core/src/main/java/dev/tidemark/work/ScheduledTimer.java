package dev.tidemark.work;

import dev.tidemark.Key;
import dev.tidemark.work.timer.History;
import java.time.Instant;
import java.util.Optional;

/**
 * A timer in a {@link TimerQueue}, as it was at one moment. Its <em>scheduling</em> lasts from {@code schedule} or the
 * first {@code repeat} until it is done, cancelled or replaced: through retries, {@link Outcome#again}, occurrences and
 * new payloads from {@code repeat}. Every id bound on timers goes by the {@link #id} that the scheduling began with.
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

    public ScheduledTimer(Key identity, Instant dueAt, long rowId, byte[] payload, History history, boolean isDead) {
        this.identity = identity;
        this.dueAt = dueAt;
        this.rowId = rowId;
        this.payload = payload;
        this.history = history.ofRow(rowId);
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

    /**
     * Tells this piece of work from earlier and later ones, so it suits an idempotency key. It lasts through retries and
     * redrives. Each occurrence has its own, as has each run after {@link Outcome#again}.
     */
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

    public Key dueKey() {
        return Key.of(dueAt).concat(identity);
    }

    public long rowId() {
        return rowId;
    }

    public long schedulingId() {
        return history.schedulingId();
    }

    /** This timer, as an attempt knew it that began before {@code repeat} gave it a new row. */
    public ScheduledTimer inRow(long earlierRowId) {
        return new ScheduledTimer(identity, dueAt, earlierRowId, payload, history, isDead);
    }

    public History history() {
        return history;
    }

    @Override
    public String toString() {
        return "Timer " + identity + " due " + dueAt;
    }
}
