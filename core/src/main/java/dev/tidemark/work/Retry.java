package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.timer.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How long a {@link Worker} waits before it tries a failed timer again, and when it gives up. Immutable.
 *
 * <pre>{@code
 * Retry retry = Retry.exponential(Duration.ofSeconds(1), Duration.ofHours(1)).atMost(5);
 * }</pre>
 */
public final class Retry {
    private static final int DEFAULT_ATTEMPTS = 25;
    private static final Duration MAX_DELAY = Duration.ofDays(36_500);

    final Backoff backoff;

    private Retry(Backoff backoff) {
        this.backoff = backoff;
    }

    /**
     * Doubles the delay with each failure, from {@code first} up to {@code longest}, for 25 attempts. Each wait is between half of the
     * delay and all of it, so that timers which failed together do not come back together.
     */
    public static Retry exponential(Duration first, Duration longest) {
        long firstNanos = nanos(requireNonNull(first, "first"));
        if (firstNanos > nanos(requireNonNull(longest, "longest")) || firstNanos == 0) {
            throw new IllegalArgumentException(
                    "The first delay must be positive and at most the longest, " + longest + ", not " + first);
        }
        return new Retry(new Backoff(firstNanos, nanos(longest), true, DEFAULT_ATTEMPTS, List.of()));
    }

    /** Waits exactly this long each time, for 25 attempts. */
    public static Retry fixed(Duration delay) {
        return new Retry(new Backoff(nanos(requireNonNull(delay, "delay")), 0, false, DEFAULT_ATTEMPTS, List.of()));
    }

    private static long nanos(Duration delay) {
        if (delay.isNegative() || delay.compareTo(MAX_DELAY) > 0) {
            throw new IllegalArgumentException("A delay must be from zero to 100 years, not " + delay);
        }
        return delay.toNanos();
    }

    /** Makes a timer a dead letter once it has failed this many times. With 1, nothing is retried. */
    public Retry atMost(int attempts) {
        if (attempts < 1) {
            throw new IllegalArgumentException("The attempts must be at least 1, not " + attempts);
        }
        return with(attempts, backoff.aborts());
    }

    /**
     * Makes a timer a dead letter at once if it fails with an exception of this class or a subclass, or with one that has
     * such a cause. Each call adds a class.
     */
    public Retry abortOn(Class<? extends Throwable> exceptionClass) {
        List<Class<?>> aborts = new ArrayList<>(backoff.aborts());
        aborts.add(requireNonNull(exceptionClass, "exceptionClass"));
        return with(backoff.maxAttempts(), List.copyOf(aborts));
    }

    private Retry with(int attempts, List<Class<?>> aborts) {
        return new Retry(
                new Backoff(backoff.firstNanos(), backoff.longestNanos(), backoff.doubles(), attempts, aborts));
    }
}
