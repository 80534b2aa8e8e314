package dev.tidemark.races;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What a queue should hold, and how timers.md says that each event changes it. It calls no queue. */
final class Timers {
    static final Duration RETRY_DELAY = Duration.ofSeconds(3);
    static final int MOST_FAILURES = 2;

    final NavigableMap<Key, Timer> live = new TreeMap<>();
    final List<Letter> letters = new ArrayList<>();
    private final World world;

    /** One scheduling, which lasts until it is done, cancelled or replaced. */
    static final class Timer {
        final Key identity;
        /** Null unless it recurs. */
        final Duration period;
        /** The place in the history that bounds go by. */
        long scheduledAt;

        long payload;
        Instant dueAt;
        Instant firstDueAt;
        /** Stands for the id, so it is new with each occurrence. */
        long work;

        int attempts;
        int failures;
        boolean wasCutOff;
        boolean isRedriven;

        private Timer(Key identity, Duration period) {
            this.identity = identity;
            this.period = period;
        }

        @Override
        public String toString() {
            return describe(identity, payload) + " due " + dueAt + (period == null ? "" : " every " + period);
        }
    }

    record Letter(Timer of, long work, long payload, Instant firstDueAt) {}

    Timers(World world) {
        this.world = world;
    }

    static byte[] bytesOf(long payload) {
        return Long.toString(payload).getBytes(UTF_8);
    }

    private static String describe(Key identity, long payload) {
        return identity + " = " + payload;
    }

    private static String describeLetter(ScheduledTimer timer) {
        return describe(timer.identity(), Long.parseLong(new String(timer.payload(), UTF_8)));
    }

    /** In the words of {@link Timer#toString}. */
    static String describe(ScheduledTimer timer) {
        return describeLetter(timer) + " due " + timer.dueAt()
                + timer.recurrence().map(rule -> " " + rule).orElse("");
    }

    Timer schedule(Key identity, Instant dueAt, long payload, Duration period) {
        Timer timer = new Timer(identity, period);
        timer.scheduledAt = world.nextNumber();
        timer.payload = payload;
        startAfresh(timer, dueAt, dueAt);
        live.put(identity, timer);
        return timer;
    }

    void repeat(Key identity, Duration period, long payload) {
        Timer standing = live.get(identity);
        if (standing != null && period.equals(standing.period)) {
            standing.payload = payload;
        } else {
            schedule(identity, world.now().plus(period), payload, period);
        }
    }

    private void startAfresh(Timer timer, Instant dueAt, Instant firstDueAt) {
        timer.dueAt = dueAt;
        timer.firstDueAt = firstDueAt;
        timer.work = world.nextNumber();
        timer.attempts = 0;
        timer.failures = 0;
        timer.wasCutOff = false;
        timer.isRedriven = false;
    }

    boolean isLive(Timer timer) {
        return timer.equals(live.get(timer.identity));
    }

    boolean isDue(Timer timer) {
        return !timer.dueAt.isAfter(world.now());
    }

    /** Whether the letter's identity has no timer, or only an untouched occurrence by the same rule. */
    boolean hasRoomFor(Letter letter) {
        Timer timer = live.get(letter.of().identity);
        return timer == null
                || (timer.period != null
                        && timer.period.equals(letter.of().period)
                        && timer.attempts == 0
                        && timer.dueAt.equals(timer.firstDueAt)
                        && !timer.isRedriven);
    }

    long removeIf(Predicate<Timer> goes) {
        long before = live.size();
        live.values().removeIf(goes);
        return before - live.size();
    }

    void done(Timer timer) {
        if (timer.period == null) {
            live.remove(timer.identity);
            return;
        }
        startAfresh(timer, nextOccurrence(timer), nextOccurrence(timer));
    }

    private Instant nextOccurrence(Timer timer) {
        Instant next = timer.firstDueAt;
        while (!next.isAfter(world.now())) {
            next = next.plus(timer.period);
        }
        return next;
    }

    void again(Timer timer, Instant dueAt) {
        startAfresh(timer, dueAt, timer.period == null ? dueAt : timer.firstDueAt);
    }

    void retry(Timer timer) {
        timer.attempts++;
        timer.dueAt = world.now().plus(RETRY_DELAY);
        if (timer.period != null && nextOccurrence(timer).isBefore(timer.dueAt)) {
            timer.dueAt = nextOccurrence(timer);
        }
    }

    void fail(Timer timer) {
        if (++timer.failures < MOST_FAILURES) {
            retry(timer);
        } else {
            letters.add(new Letter(timer, timer.work, timer.payload, timer.firstDueAt));
            letters.sort(Comparator.comparing((Letter letter) -> letter.of().identity)
                    .thenComparingLong(Letter::work));
            done(timer);
        }
    }

    /** A letter that takes the place of its next occurrence has the scheduling and the payload of that. */
    void revive(Letter letter, Instant dueAt) {
        Key identity = letter.of().identity;
        Timer timer =
                live.containsKey(identity) ? live.get(identity) : schedule(identity, dueAt, letter.payload(), null);
        startAfresh(timer, dueAt, letter.firstDueAt());
        timer.work = letter.work();
        timer.isRedriven = true;
        letters.remove(letter);
    }

    void compareWith(TimerReader queue) {
        List<String> expected = live.values().stream().map(Timer::toString).toList();
        assertEquals(expected, describe(queue.byIdentity(Range.all(), 99).timers()), "The timers");
        assertEquals(
                expected,
                describe(queue.byDueTime(Range.all(), 99).timers()).stream()
                        .sorted()
                        .toList(),
                "The timers by due time");
        assertEquals(live.values().stream().filter(this::isDue).count(), queue.backlog(world.now()), "The backlog");
        assertEquals(
                letters.stream()
                        .map(letter -> describe(letter.of().identity, letter.payload()))
                        .toList(),
                queue.deadLetters(Range.all(), 999).timers().stream()
                        .map(Timers::describeLetter)
                        .toList(),
                "The dead letters");
    }

    private static List<String> describe(List<ScheduledTimer> timers) {
        return timers.stream().map(Timers::describe).toList();
    }
}
