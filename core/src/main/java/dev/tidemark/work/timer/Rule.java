package dev.tidemark.work.timer;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.function.UnaryOperator;

/**
 * How a timer recurs.
 *
 * @param text what is stored: {@code every PT1H}, {@code daily 09:00 Europe/Oslo}, {@code local Europe/Oslo RULE} or
 *     {@code function}. The first two say all that there is to know.
 * @param function gives the first occurrence after a time
 */
public record Rule(String text, UnaryOperator<Instant> function) {
    public static final String FUNCTION = "function";

    public static Rule every(Duration period) {
        return new Rule("every " + period, after -> after.plus(period));
    }

    public static Rule daily(LocalTime time, ZoneId zone) {
        return local("daily " + time + " " + zone, zone, after -> {
            LocalDateTime today = after.with(time);
            return today.isAfter(after) ? today : today.plusDays(1);
        });
    }

    /** A local time that is skipped comes later by the length of the gap, and one that occurs twice is the first. */
    public static Rule local(String text, ZoneId zone, UnaryOperator<LocalDateTime> function) {
        return new Rule(text, after -> {
            LocalDateTime local = LocalDateTime.ofInstant(after, zone);
            ZoneOffsetTransition last = zone.getRules().previousTransition(after.plusNanos(1));
            if (last != null && last.isGap() && after.isBefore(last.getInstant().plus(last.getDuration()))) {
                local = local.minus(last.getDuration()); // Times in the gap are still to come.
            }
            Instant earliest = Instant.MAX;
            while (true) {
                local = later(local, function.apply(local));
                Instant occurrence = local.atZone(zone).toInstant();
                if (occurrence.isAfter(after)) {
                    earliest = occurrence.isBefore(earliest) ? occurrence : earliest;
                    // A time in a gap is pushed past those that follow the gap, so only one outside it ends the search.
                    if (!zone.getRules().getValidOffsets(local).isEmpty()) {
                        return earliest;
                    }
                }
            }
        });
    }

    boolean isStoredWhole() {
        return text.startsWith("every ") || text.startsWith("daily ");
    }

    /** This can run the user's code. */
    public Instant next(Instant after) {
        return later(after, function.apply(after));
    }

    /**
     * The latest that a timer by this rule may stand, when its next occurrence is {@code first}. That is one occurrence
     * on, or a clock that is set back by a second could repeat a run. A plain function cannot be compared with the one
     * before it, so any later time counts as a change.
     */
    Instant latestAfter(Instant first) {
        try {
            return text.equals(FUNCTION) ? first : next(first);
        } catch (RuntimeException isTheLast) {
            return first;
        }
    }

    private static <T extends Comparable<? super T>> T later(T after, T next) {
        if (requireNonNull(next, "The recurrence returned null").compareTo(after) <= 0) {
            throw new IllegalArgumentException("A recurrence must give a time later than " + after + ", not " + next);
        }
        return next;
    }
}
