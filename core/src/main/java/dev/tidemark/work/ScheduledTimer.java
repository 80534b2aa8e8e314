package dev.tidemark.work;

import dev.tidemark.Key;
import dev.tidemark.work.timer.Timer;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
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
    final Timer timer;
    private final boolean isDead;

    ScheduledTimer(Timer timer, boolean isDead) {
        this.timer = timer;
        this.isDead = isDead;
    }

    /** What the timer is for, such as {@code (userId, tenantId)}. */
    public Key identity() {
        return timer.identity();
    }

    /** When the timer is due, which a retry moves. For a dead letter, when it was given up. */
    public Instant dueAt() {
        return timer.dueAt();
    }

    /** When the timer was due before any retry or redrive. For a recurring one, the time of this occurrence. */
    public Instant firstDueAt() {
        return timer.history().firstDueAt();
    }

    /**
     * Tells this piece of work from earlier and later ones, so it suits an idempotency key. It lasts through retries and
     * redrives. Each occurrence has its own, as has each run after {@link Outcome#again}.
     */
    public long id() {
        return timer.history().id();
    }

    /** A copy of the bytes that were scheduled with the timer. */
    public byte[] payload() {
        ByteBuffer bytes = timer.payload();
        return Arrays.copyOfRange(bytes.array(), bytes.arrayOffset(), bytes.arrayOffset() + bytes.remaining());
    }

    /**
     * The number of the attempt that is running or comes next, from 1. For a dead letter, that of its last. Only a
     * {@link Worker} counts attempts.
     */
    public int attempt() {
        return (int) Math.min(Integer.MAX_VALUE, timer.history().attempts().ended() + (isDead ? 0 : 1));
    }

    /** The first 500 characters of why an earlier attempt failed, if one did. */
    public Optional<String> lastError() {
        return Optional.of(timer.history().attempts().lastError()).filter(error -> !error.isEmpty());
    }

    /** How the timer recurs, if it does: {@code every PT1H}, {@code daily 09:00 Europe/Oslo}, {@code local ZONE RULE} or {@code function}. */
    public Optional<String> recurrence() {
        return Optional.of(timer.history().rule()).filter(rule -> !rule.isEmpty());
    }

    /** The priority that it was scheduled with. */
    public int priority() {
        return timer.history().priority();
    }

    @Override
    public String toString() {
        return "Timer " + identity() + " due " + dueAt();
    }
}
