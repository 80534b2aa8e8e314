package dev.tidemark.work.timer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.work.shared.Attempts;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.shared.Ending.Kind;
import dev.tidemark.work.timer.Lifecycle.State;
import dev.tidemark.work.timer.Lifecycle.Step;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Walks every pair of state and event. The time is 100 s, a retry waits 10 s, and five failures are the most. */
class LifecycleTest {
    private static final Key IDENTITY = Key.of(1);
    private static final String RULE = "every PT1M";
    private static final Instant NOW = at(100);
    private static final Backoff RETRY = new Backoff(10_000_000_000L, 0, false, 5, List.of());
    /** The id of the work that each ending is for. */
    private static final long ID = 10;

    private static final Map<String, State> STATES = new LinkedHashMap<>();

    static {
        STATES.put("absent", new State(null, null, false));
        STATES.put("waiting", new State(timer(ID, 105, "", 1, 0), null, false));
        STATES.put("due", new State(timer(ID, 40, "", 0, 0), null, false));
        STATES.put("running", new State(timer(ID, 40, "", 0, 0), null, true));
        STATES.put("last try", new State(timer(ID, 40, "", 4, 0), null, true));
        STATES.put("suspect", new State(timer(ID, 40, "", 0, 3), null, true));
        STATES.put("recurring", new State(timer(ID, 40, RULE, 0, 0), null, true));
        STATES.put("replaced", new State(timer(20, 40, "", 0, 0), null, true));
        STATES.put("dead", new State(null, timer(ID, 90, "", 5, 0), false));
        Timer following = new Timer(
                IDENTITY,
                at(104),
                30,
                payload(1),
                History.fresh(at(104), RULE, 0).ofRow(ID).next(at(104)).ofRow(30));
        STATES.put("dead, recurs", new State(following, timer(ID, 90, RULE, 5, 0), false));
    }

    /**
     * A column for each state, in the order above. A cell has the result's first letter, or "df" for deferred and "X" for
     * dead. Then comes the timer: "=" unchanged, "-" none, its time with its attempts, failures and crashes, or "new" and
     * a time for work with another id. "+" is a new dead letter, and "!" one that has gone.
     */
    private static final String TABLE = """
            schedule              | A new 200 | A new 200     | A new 200    | A new 200    | A new 200    | A new 200    | A new 200     | A new 200 | A new 200     | A new 200
            repeat                | A new 160 | A new 160     | A new 160    | A new 160    | A new 160    | A new 160    | A =           | A new 160 | A new 160     | A =
            repeat, new payload   | A new 160 | A new 160     | A new 160    | A new 160    | A new 160    | A new 160    | A 40 0/0/0    | A new 160 | A new 160     | A 104 0/0/0
            repeat, new rule      | A new 160 | A new 160     | A new 160    | A new 160    | A new 160    | A new 160    | A new 160     | A new 160 | A new 160     | A new 160
            repeat, clock set back| A new 10  | A new 10      | A new 10     | A new 10     | A new 10     | A new 10     | A new 10      | A new 10  | A new 10      | A new 10
            cancel                | I -       | A -           | A -          | A -          | A -          | A -          | A -           | A -       | I -           | A -
            runNow                | I -       | A 100 1/1/0   | A =          | A =          | A =          | A =          | A =           | A =       | I -           | A 100 0/0/0
            start                 | I -       | I =           | A =          | I =          | I =          | I =          | I =           | I =       | I -           | I =
            redrive               | I -       | I =           | I =          | I =          | I =          | I =          | I =           | I =       | A 90 0/0/0 !  | A 90 0/0/0 !
            DONE                  | S -       | D -           | D -          | D -          | D -          | D -          | D new 104     | S =       | S -           | S =
            AGAIN                 | S -       | D new 300     | D new 300    | D new 300    | D new 300    | D new 300    | D new 300     | S =       | S -           | S =
            KEEP                  | S -       | df 110 2/1/0  | df 110 1/0/0 | df 110 1/0/0 | df 110 5/4/0 | df 110 4/0/0 | df 104 1/0/0  | S =       | S -           | S =
            DEFER                 | S -       | df 300 2/1/0  | df 300 1/0/0 | df 300 1/0/0 | df 300 5/4/0 | df 300 4/0/0 | df 300 1/0/0  | S =       | S -           | S =
            DEAD                  | S -       | X - +         | X - +        | X - +        | X - +        | X - +        | X new 104 +   | S =       | S -           | S =
            FAILED                | S -       | R 110 2/2/0   | R 110 1/1/0  | R 110 1/1/0  | X - +        | R 110 4/1/0  | R 104 1/1/0   | S =       | S -           | S =
            CRASHED               | S -       | R 105 2/1/1   | R 40 1/0/1   | R 40 1/0/1   | R 40 5/4/1   | R 100 4/0/4  | R 40 1/0/1    | S =       | S -           | S =
            CRASHED_IN_GROUP      | S -       | R 105 2/1/1   | R 40 1/0/1   | R 40 1/0/1   | R 40 5/4/1   | R 40 4/0/4   | R 40 1/0/1    | S =       | S -           | S =
            CRASHED_IN_QUARANTINE | S -       | R 105 2/1/1   | R 40 1/0/1   | R 40 1/0/1   | R 40 5/4/1   | R 40 4/0/4   | R 40 1/0/1    | S =       | S -           | S =
            CRASHED_ALONE         | S -       | R 105 2/1/1   | R 40 1/0/1   | R 40 1/0/1   | X - +        | X - +        | R 40 1/0/1    | S =       | S -           | S =
            STOPPED               | S -       | R 105 2/1/0   | R 40 1/0/0   | R 40 1/0/0   | R 40 5/4/0   | R 40 4/0/3   | R 40 1/0/0    | S =       | S -           | S =
            SKIPPED               | S -       | I =           | I =          | I =          | I =          | I =          | I =           | S =       | S -           | S =
            late DONE             | S -       | D -           | D -          | D -          | D -          | D -          | D new 104     | S =       | D - !         | D new 104 !
            late AGAIN            | S -       | D new 300     | D new 300    | D new 300    | D new 300    | D new 300    | D new 300     | S =       | D new 300 !   | D new 300 !
            late KEEP             | S -       | I =           | I =          | I =          | I =          | I =          | I =           | S =       | I -           | I =
            late DEFER            | S -       | I =           | I =          | I =          | I =          | I =          | I =           | S =       | I -           | I =
            late DEAD             | S -       | X - +         | X - +        | X - +        | X - +        | X - +        | X new 104 +   | S =       | I -           | I =
            late SKIPPED          | S -       | I =           | I =          | I =          | I =          | I =          | I =           | S =       | I -           | I =
            """;

    private static Instant at(long second) {
        return Instant.ofEpochSecond(second);
    }

    private static ByteBuffer payload(int value) {
        return ByteBuffer.wrap(new byte[] {(byte) value});
    }

    private static Timer timer(long id, long dueAt, String rule, int failures, int crashes) {
        Attempts attempts = new Attempts((long) failures + crashes, failures, crashes, "");
        return new Timer(
                IDENTITY,
                at(dueAt),
                id,
                payload(1),
                History.fresh(at(40), rule, 0).ofRow(id).with(at(40), attempts));
    }

    private static Timer fresh(long dueAt, String rule, int payload) {
        return new Timer(IDENTITY, at(dueAt), 0, payload(payload), History.fresh(at(dueAt), rule, 0));
    }

    private static Lifecycle.Event event(String name, State state) {
        return switch (name) {
            case "schedule" -> new Lifecycle.Schedule(fresh(200, "", 1));
            case "repeat" -> new Lifecycle.Repeat(fresh(160, RULE, 1), at(220));
            case "repeat, new payload" -> new Lifecycle.Repeat(fresh(160, RULE, 2), at(220));
            case "repeat, new rule" -> new Lifecycle.Repeat(fresh(160, "every PT2M", 1), at(280));
            case "repeat, clock set back" -> new Lifecycle.Repeat(fresh(10, RULE, 1), at(20));
            case "cancel" -> new Lifecycle.Cancel();
            case "runNow" -> new Lifecycle.RunNow(NOW);
            case "start" -> new Lifecycle.Start(NOW);
            case "redrive" -> new Lifecycle.Redrive();
            default -> {
                boolean recurs =
                        state.timer() != null && state.timer().history().recurs();
                Ending ending = new Ending(Kind.valueOf(name.replace("late ", "")), at(300), "", null, null);
                yield new Lifecycle.End(
                        timer(ID, 40, recurs ? RULE : "", 0, 0),
                        ending,
                        name.startsWith("late"),
                        NOW,
                        recurs ? at(104) : Instant.MAX,
                        RETRY);
            }
        };
    }

    @SuppressWarnings("ReferenceEquality")
    private static String describe(State before, Step step) {
        Timer timer = step.timer();
        String result = switch (step.result()) {
            case DEFERRED -> "df";
            case DEAD -> "X";
            default -> step.result().name().substring(0, 1);
        };
        String letter = step.letter() == before.letter() ? "" : step.letter() == null ? " !" : " +";
        if (timer == null || timer == before.timer()) {
            return result + (timer == null ? " -" : " =") + letter;
        }
        Attempts attempts = timer.history().attempts();
        long second = timer.dueAt().getEpochSecond();
        return timer.id() == 0 && attempts.equals(Attempts.NONE)
                ? result + " new " + second + letter
                : "%s %d %d/%d/%d%s"
                        .formatted(result, second, attempts.ended(), attempts.failures(), attempts.crashes(), letter);
    }

    private static Stream<List<String>> rows() {
        return TABLE.lines()
                .map(line -> Stream.of(line.split("\\|", -1)).map(String::strip).toList());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rows")
    void eachStateGoesWhereTheTableSays(List<String> row) {
        assertThat(STATES.values())
                .map(state -> describe(state, Lifecycle.next(state, event(row.get(0), state))))
                .as("from %s", STATES.keySet())
                .isEqualTo(row.subList(1, row.size()));
    }

    @Test
    void theTableHasEveryEventAndEveryEnding() {
        List<String> names = rows().map(row -> row.get(0)).toList();
        assertThat(names.stream()
                        .<Class<?>>map(name -> event(name, State.ABSENT).getClass())
                        .distinct())
                .containsExactlyInAnyOrder(Lifecycle.Event.class.getPermittedSubclasses());
        assertThat(names).containsAll(Stream.of(Kind.values()).map(Kind::name).toList());
    }
}
