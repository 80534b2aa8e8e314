package dev.tidemark.work;

import dev.tidemark.work.timer.History;
import java.time.Duration;
import java.util.SplittableRandom;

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

    private final long firstNanos;
    private final long longestNanos;
    private final boolean jitters;
    private final int maxAttempts;

    private Retry(long firstNanos, long longestNanos, boolean jitters, int maxAttempts) {
        this.firstNanos = firstNanos;
        this.longestNanos = longestNanos;
        this.jitters = jitters;
        this.maxAttempts = maxAttempts;
    }

    /**
     * Doubles the delay from {@code first} up to {@code longest}, for 25 attempts. Each wait is between half of the
     * delay and all of it, so that timers which failed together do not come back together.
     */
    public static Retry exponential(Duration first, Duration longest) {
        if (nanos(first) == 0 || nanos(first) > nanos(longest)) {
            throw new IllegalArgumentException(
                    "The first delay must be positive and at most the longest, " + longest + ", not " + first);
        }
        return new Retry(nanos(first), nanos(longest), true, DEFAULT_ATTEMPTS);
    }

    /** Waits exactly this long each time, for 25 attempts. */
    public static Retry fixed(Duration delay) {
        return new Retry(nanos(delay), nanos(delay), false, DEFAULT_ATTEMPTS);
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
        return new Retry(firstNanos, longestNanos, jitters, attempts);
    }

    public long maxAttempts() {
        return maxAttempts;
    }

    /** The jitter follows from the timer and the attempt, so that a test with a given clock repeats exactly. */
    public Duration delayAfter(History history) {
        long nanos =
                (long) Math.min((double) longestNanos, firstNanos * Math.pow(2, (double) (history.attempts() - 1)));
        if (!jitters) {
            return Duration.ofNanos(firstNanos);
        }
        SplittableRandom random = new SplittableRandom(history.id() * 1_000_003 + history.attempts());
        return Duration.ofNanos(nanos - random.nextLong(nanos / 2 + 1));
    }
}
