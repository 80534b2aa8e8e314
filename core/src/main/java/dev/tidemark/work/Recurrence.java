package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.work.timer.Rule;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.function.UnaryOperator;

/**
 * When a timer comes round again: a function to the next time. A cron library plugs into {@link #local}.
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
    /** The first occurrence that is later than {@code after}. Any thread may call it. */
    Instant next(Instant after);

    /** One period after it is registered, and from then on at whole periods from that time, however late each run is. */
    static Recurrence every(Duration period) {
        if (requireNonNull(period, "period").isNegative() || period.isZero()) {
            throw new IllegalArgumentException("The period must be positive, not " + period);
        }
        return new NamedRecurrence(Rule.every(period));
    }

    /**
     * Once a day at this local time. On a day that skips the time it is later by the length of the gap, and on a day
     * that has it twice it is the first.
     */
    static Recurrence daily(LocalTime time, ZoneId zone) {
        return new NamedRecurrence(Rule.daily(requireNonNull(time, "time"), requireNonNull(zone, "zone")));
    }

    /**
     * At the local times that a function gives, with clock changes treated as {@link #daily} treats them.
     *
     * @param rule names the schedule, as a cron expression does. It is stored with the zone, and {@code repeat} replaces
     *     a timer if either has changed.
     * @param next gives the first local time that is later than its argument
     */
    static Recurrence local(String rule, ZoneId zone, UnaryOperator<LocalDateTime> next) {
        if (requireNonNull(rule, "rule").isBlank()
                || rule.length() > 1000
                || !UTF_8.newEncoder().canEncode(rule)) {
            throw new IllegalArgumentException("A rule must be 1 to 1,000 characters of text, and not blank");
        }
        String text = "local " + requireNonNull(zone, "zone") + " " + rule;
        return new NamedRecurrence(Rule.local(text, zone, requireNonNull(next, "next")));
    }
}
