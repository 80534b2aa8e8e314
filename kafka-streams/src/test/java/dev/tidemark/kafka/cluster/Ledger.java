package dev.tidemark.kafka.cluster;

import static dev.tidemark.kafka.cluster.Tally.nameOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes seeded input for {@link Tally}, works out in plain maps what must come of it, and compares what does. */
final class Ledger {
    private static final int USERS = 100;
    private static final long EVENT_SPACING_MS = 100;
    private static final long STREAM_DELAY_MS = 30_000;
    private static final int MAX_WALL_DELAY_MS = 2_000;

    private record Visit(String timer, long time, long sessionStart) {}

    private final Random random;
    private final Map<String, Visit> lastVisits = new HashMap<>();
    private final Map<String, String> expected = new HashMap<>();
    private final Map<String, String> actual = new HashMap<>();
    private long time = System.currentTimeMillis() - Duration.ofHours(12).toMillis();
    private long sent;
    private long counted;
    private long fired;
    private int closingTimers;

    Ledger(long seed) {
        random = new Random(seed);
    }

    long sent() {
        return sent;
    }

    /** The sum of the committed totals. */
    long counted() {
        return counted;
    }

    long fired() {
        return fired;
    }

    ProducerRecord<String, String> nextEvent() {
        int id = random.nextInt(USERS);
        String user = "user" + (id % 25 == 0 ? "\0long".repeat(300) : "") + id;
        String timer = user + "/" + sent++;
        time += EVENT_SPACING_MS;
        Visit last = lastVisits.get(user);
        lastVisits.put(user, new Visit(timer, time, count(user, last)));

        String commands = at(timer, "first") + in(timer, random.nextInt(MAX_WALL_DELAY_MS));
        if (last != null && last.time() + STREAM_DELAY_MS > time) { // So its timer cannot have fired yet.
            switch (random.nextInt(3)) {
                case 0 -> commands += at(last.timer(), "replaced");
                case 1 -> commands += cancel(last.timer());
                default -> {}
            }
        }
        return new ProducerRecord<>(Cluster.INPUT, null, time, user, commands);
    }

    /** Moves a partition's stream time past every timer, and sets a last timer on the wall clock behind all others. */
    ProducerRecord<String, String> closingEvent(int partition) {
        closingTimers++;
        String last = in(Tally.NOBODY + partition, MAX_WALL_DELAY_MS);
        return new ProducerRecord<>(Cluster.INPUT, partition, time + STREAM_DELAY_MS, Tally.NOBODY, last);
    }

    void observe(ConsumerRecord<String, String> output) {
        String name = output.key();
        String before = output.value() == null ? actual.remove(name) : actual.put(name, output.value());
        if (name.startsWith(Tally.TOTALS)) {
            counted += Long.parseLong(output.value()) - (before == null ? 0 : Long.parseLong(before));
            assertThat(Long.parseLong(output.value())).as(name).isLessThanOrEqualTo(Long.parseLong(expected.get(name)));
        } else if (isTimer(name)) {
            assertThat(before).as("an earlier firing of %s", name).isNull();
            assertThat(output.value()).as(name).isEqualTo(expected.get(name));
            fired++;
            closingTimers -= name.startsWith(Tally.WALL_TIMERS + " " + Tally.NOBODY) ? 1 : 0;
        }
    }

    /** Whether all the input has been processed, and every timer on the wall clock has had its turn. */
    boolean closed() {
        return closingTimers == 0;
    }

    boolean allTimersFired() {
        return fired == expected.keySet().stream().filter(Ledger::isTimer).count();
    }

    void assertExact() {
        assertThat(Stream.concat(expected.keySet().stream(), actual.keySet().stream())
                        .distinct()
                        .filter(name -> !Objects.equals(actual.get(name), expected.get(name)))
                        .map(name -> name + " is " + actual.get(name) + ", not " + expected.get(name))
                        .limit(20))
                .isEmpty();
    }

    long rows(String store) {
        return actual.keySet().stream().filter(name -> name.startsWith(store)).count();
    }

    /** Returns the start of the event's session. */
    private long count(String user, Visit last) {
        increment(nameOf(Tally.TOTALS, user));
        increment(nameOf(Tally.WINDOWS, user, time - time % Tally.WINDOW.toMillis()));
        long start = time;
        if (last != null && time - last.time() <= Tally.SESSION_GAP.toMillis()) {
            start = last.sessionStart();
            String soFar = expected.remove(nameOf(Tally.SESSIONS, user, start, last.time()));
            expected.put(nameOf(Tally.SESSIONS, user, start, time), soFar);
        }
        increment(nameOf(Tally.SESSIONS, user, start, time));
        return start;
    }

    private void increment(String name) {
        expected.merge(name, "1", (count, one) -> Long.toString(Long.parseLong(count) + 1));
    }

    private String at(String timer, String payload) {
        expected.put(nameOf(Tally.STREAM_TIMERS, timer), payload);
        return "at " + timer + " " + (time + STREAM_DELAY_MS) + " " + payload + "\n";
    }

    private String in(String timer, int delayMs) {
        expected.put(nameOf(Tally.WALL_TIMERS, timer), "wall");
        return "in " + timer + " " + delayMs + " wall\n";
    }

    private String cancel(String timer) {
        expected.remove(nameOf(Tally.STREAM_TIMERS, timer));
        return "cancel " + timer + "\n";
    }

    private static boolean isTimer(String name) {
        return name.startsWith(Tally.STREAM_TIMERS) || name.startsWith(Tally.WALL_TIMERS);
    }
}
