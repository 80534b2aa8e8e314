package dev.tidemark.work.timer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Key;
import dev.tidemark.work.Recurrence;
import dev.tidemark.work.ScheduledTimer;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** The rules of a queue's recurring timers: their stored text, and the functions that have none. Used by the writer. */
public final class Recurrences {
    /** The due time of a timer that has run and whose function is not known. It waits there to be registered. */
    private static final Instant PARKED = Instant.MAX;

    private static final String FUNCTION = "function";
    private static final System.Logger LOG = System.getLogger("dev.tidemark");

    private final Map<Key, Recurrence> functions = new HashMap<>();
    private int pruneAtSize = 64;

    public record Every(Duration period) implements Recurrence {
        @Override
        public Instant next(Instant after) {
            return after.plus(period);
        }

        private Instant inStepWith(Instant occurrence, Instant after) {
            return occurrence.plus(
                    period.multipliedBy(Duration.between(occurrence, after).dividedBy(period) + 1));
        }

        @Override
        public String toString() {
            return "every " + period;
        }
    }

    public record Daily(LocalTime time, ZoneId zone) implements Recurrence {
        @Override
        public Instant next(Instant after) {
            // From the day before, since a gap can push that day's time past midnight.
            for (LocalDate day = LocalDate.ofInstant(after, zone).minusDays(1); ; day = day.plusDays(1)) {
                Instant occurrence = ZonedDateTime.of(day, time, zone).toInstant();
                if (occurrence.isAfter(after)) {
                    return occurrence;
                }
            }
        }

        @Override
        public String toString() {
            return "daily " + time + " " + zone;
        }
    }

    static String ruleOf(Recurrence recurrence) {
        return recurrence instanceof Every || recurrence instanceof Daily ? recurrence.toString() : FUNCTION;
    }

    /**
     * Whether a timer may stay as it is when this rule is registered, which would have it due at {@code next}. Functions
     * cannot be compared, so one counts as changed if it gives an earlier time.
     */
    static boolean stands(ScheduledTimer timer, String rule, Instant next) {
        Instant occurrence = timer.history().firstDueAt();
        return timer.history().rule().equals(rule)
                && !occurrence.equals(PARKED)
                && !(rule.equals(FUNCTION) && next.isBefore(occurrence));
    }

    /** Keeps a function, and now and then lets go of those whose timers have gone. */
    void register(Key identity, Recurrence recurrence, Predicate<Key> stillRecurs) {
        if (functions.size() >= pruneAtSize) {
            functions.keySet().removeIf(stillRecurs.negate());
            pruneAtSize = Math.max(64, 2 * functions.size());
        }
        if (ruleOf(recurrence).equals(FUNCTION)) {
            functions.put(identity, recurrence);
        }
    }

    /** The occurrence after this one, passing over all that were missed. */
    public Instant next(ScheduledTimer timer, Instant now) {
        Instant occurrence = timer.history().firstDueAt();
        Instant after = now.isAfter(occurrence) ? now : occurrence;
        String[] rule = timer.history().rule().split(" ", -1);
        try {
            return switch (rule[0]) {
                case "every" -> new Every(Duration.parse(rule[1])).inStepWith(occurrence, after);
                case "daily" -> new Daily(LocalTime.parse(rule[1]), ZoneId.of(rule[2])).next(after);
                default -> next(requireNonNull(functions.get(timer.identity()), "It has not been registered"), after);
            };
        } catch (RuntimeException e) {
            LOG.log(
                    Level.WARNING,
                    "The recurrence of " + timer.identity()
                            + " gave no next time, so the timer waits for TimerQueue.repeat",
                    e);
            return PARKED;
        }
    }

    public static Instant next(Recurrence recurrence, Instant after) {
        Instant next = requireNonNull(recurrence.next(after), "The recurrence returned null");
        if (!next.isAfter(after)) {
            throw new IllegalArgumentException("A recurrence must give a time later than " + after + ", not " + next);
        }
        return next;
    }
}
