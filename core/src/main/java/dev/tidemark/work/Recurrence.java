package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.timer.Recurrences;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;

/**
 * When a timer comes round again: a function to the next time, which is how a cron library plugs in.
 *
 * <pre>{@code
 * timers.repeat(Key.of("digest"), Recurrence.daily(LocalTime.of(9, 0), ZoneId.of("Europe/Oslo")), payload);
 * timers.repeat(Key.of("on the hour"), after -> after.truncatedTo(HOURS).plus(1, HOURS), payload);
 * }</pre>
 *
 * <p>{@link #every} and {@link #daily} are stored with the timer. Any other function lives in memory, so pass it to
 * {@link TimerQueue#repeat} at each start-up.
 */
@FunctionalInterface
public interface Recurrence {
    /** The first occurrence that is later than {@code after}. It runs inside a transaction, so it must be quick. */
    Instant next(Instant after);

    /** One period after it is registered, and from then on at whole periods from that time, however late each run is. */
    static Recurrence every(Duration period) {
        if (period.isNegative() || period.isZero()) {
            throw new IllegalArgumentException("The period must be positive, not " + period);
        }
        return new Recurrences.Every(period);
    }

    /**
     * Once a day at this local time. On a day that skips the time it is later by the length of the gap, and on a day
     * that has it twice it is the first.
     */
    static Recurrence daily(LocalTime time, ZoneId zone) {
        return new Recurrences.Daily(requireNonNull(time, "time"), requireNonNull(zone, "zone"));
    }
}
