package dev.tidemark.work.timer;

import dev.tidemark.work.shared.Ending;
import java.util.List;
import java.util.SplittableRandom;

/**
 * When a timer is tried again, and when it is given up.
 *
 * @param doubles whether the delay doubles up to the longest, with jitter
 * @param aborts the failures that are not retried
 */
public record Backoff(long firstNanos, long longestNanos, boolean doubles, int maxAttempts, List<Class<?>> aborts) {
    /** The jitter follows from the timer and the count, so that a test with a given clock repeats exactly. */
    long delayNanos(long timerId, long count) {
        if (!doubles) {
            return firstNanos;
        }
        long nanos = (long) Math.min((double) longestNanos, firstNanos * Math.pow(2, (double) (count - 1)));
        return nanos - new SplittableRandom(timerId * 1_000_003 + count).nextLong(nanos / 2 + 1);
    }

    /** Makes a failure final if it is of a kind to abort on. This runs the exception's own code. */
    public Ending judge(Ending ending) {
        boolean isFinal = ending.cause() != null
                && Ending.causes(ending.cause())
                        .anyMatch(cause -> aborts.stream().anyMatch(type -> type.isInstance(cause)));
        return isFinal ? ending.as(Ending.Kind.DEAD) : ending;
    }
}
