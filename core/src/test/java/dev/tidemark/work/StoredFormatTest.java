package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.UnsupportedFormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** Holds the stored names and bytes to what the guides say. Stores in the field depend on them. */
class StoredFormatTest extends StoreTestBase {
    private static final HexFormat HEX = HexFormat.of();
    private static final String VERSION = "01";
    private static final String YES = "01";
    private static final String NO = "00";

    private static String number(long number) {
        return HEX.toHexDigits(number);
    }

    private static String bytes(String hex) {
        return HEX.toHexDigits(hex.length() / 2) + hex;
    }

    private static String key(Object part) {
        return bytes(HEX.formatHex(Key.of(part).toBytes()));
    }

    private String stored(String index, Object... key) {
        return stored(index, Key.of(key));
    }

    private String stored(String index, Key key) {
        return HEX.formatHex(store.index(index).get(key).orElseThrow().value());
    }

    @Test
    void aDrainStoresWhatItsGuideSays() {
        put("ab", numbers(10, 15));
        long firstId = store.index("ab").get(Key.of(10)).orElseThrow().id();
        Drain drain = Drain.open(store, "d", "ab");
        long ceiling = store.index("ab").lastId();
        Range range = Range.all().reversed();
        Key noteKey = Key.of(3)
                .concat(Range.all().from(Key.of(13)).through(Key.of(14)).toKey());
        drain.tick(range, 2, row -> {
            assertThat(stored("tidemark.drain/d", noteKey)).isEqualTo(VERSION + key(13) + key(14));
            return Outcome.KEEP;
        });

        assertThat(store.index("tidemark.drain/d").count(Range.all())).isEqualTo(2);
        assertThat(stored("tidemark.drain/d", 0, EMPTY, EMPTY, 0, 0)).isEqualTo(VERSION + bytes("6162"));
        assertThat(stored("tidemark.drain/d", Key.of(2).concat(range.toKey())))
                .isEqualTo(VERSION
                        + YES
                        + NO
                        + key(14)
                        + key(13)
                        + number(firstId + 3)
                        + key(10)
                        + number(firstId)
                        + number(ceiling)
                        + number(ceiling + 1) // The note took an id.
                        + number(5)
                        + number(5)
                        + bytes(HEX.formatHex(range.toBytes()))
                        + NO);
    }

    @Test
    void aWorkerStoresWhatItsGuideSays() {
        Instant now = Instant.EPOCH;
        TimerQueue timers = TimerQueue.open(store, "q", Column.text("user"));
        long id = timers.schedule(Key.of("ada"), now, new byte[] {7}).id();
        Worker worker = Worker.on(timers)
                .withClock(new ManualClock())
                .withFairness(1)
                .withRetry(Retry.fixed(Duration.ZERO).atMost(2));
        List<String> whileRunning = new ArrayList<>();
        worker.runDue(timer -> {
            whileRunning.add(stored("tidemark.timers.ready/q", EMPTY, 0, now, 0));
            whileRunning.add(stored("tidemark.timers.ready/q", "ada\0".getBytes(UTF_8), 0, now, id));
            whileRunning.add(stored("tidemark.timers.running/q", id));
            throw new Exception();
        });
        String dueKey = bytes(HEX.formatHex(Key.of(now, "ada").toBytes()));
        assertThat(whileRunning.get(0))
                .startsWith(VERSION + bytes(HEX.formatHex(Key.of(1, 0, 0).toBytes())) + key(now));
        assertThat(whileRunning.get(1)).isEqualTo(VERSION + key("ada"));
        assertThat(whileRunning.get(2))
                .isEqualTo(VERSION + dueKey + NO + number(timers.owner().epoch()) + NO);

        String error = bytes(HEX.formatHex("java.lang.Exception".getBytes(UTF_8)));
        LongFunction<String> history =
                n -> number(id) + key(now) + number(n) + number(n) + number(0) + error + bytes("");
        assertThat(stored("tidemark.timers.due/q", now, "ada")).isEqualTo(VERSION + bytes("07") + YES);
        assertThat(stored("tidemark.timers.lookup/q", "ada")).isEqualTo(VERSION + key(now) + history.apply(1));

        worker.runDue(timer -> {
            throw new Exception();
        });
        assertThat(stored("tidemark.timers.dead/q", "ada", id)).isEqualTo(VERSION + bytes("07"));
        assertThat(stored("tidemark.timers.dead.history/q", id)).isEqualTo(VERSION + key(now) + history.apply(2));
    }

    @Test
    void aLaterOccurrenceStoresTheIdOfItsScheduling() {
        TimerQueue timers = TimerQueue.open(store, "q", Column.text("user"));
        long id = timers.repeat(Key.of("ada"), Recurrence.every(Duration.ofSeconds(1)), EMPTY, Instant.EPOCH)
                .id();
        timers.fire(Instant.ofEpochSecond(1), 1, timer -> Outcome.DONE);
        String next = key(Instant.ofEpochSecond(2));
        String rule = bytes(HEX.formatHex("every PT1S".getBytes(UTF_8)));
        assertThat(stored("tidemark.timers.lookup/q", "ada"))
                .isEqualTo(
                        VERSION + next + number(0) + next + number(0).repeat(3) + bytes("") + rule + number(id) + NO);
    }

    @Test
    void aPriorityAndAPauseAreStoredAsTheGuideSays() {
        TimerQueue timers = TimerQueue.open(store, "q", Column.text("user"));
        timers.schedule(Key.of("ada"), Instant.EPOCH, EMPTY, -3);
        timers.pause();

        String due = key(Instant.EPOCH);
        assertThat(stored("tidemark.timers.lookup/q", "ada"))
                .isEqualTo(VERSION
                        + due
                        + number(0)
                        + due
                        + number(0).repeat(3)
                        + bytes("").repeat(2)
                        + number(0)
                        + NO
                        + number(-3));
        assertThat(store.doneThrough("tidemark.timers.running/q")).contains(Key.of(3));
    }

    @Test
    void aTimerQueueStoresWhatItsGuideSays() {
        TimerQueue timers = TimerQueue.open(store, "q", Column.text("user"));
        timers.schedule(Key.of("ada"), Instant.EPOCH, new byte[] {7});

        assertThat(timers.owner().name()).isEqualTo("tidemark.timers/q");
        assertThat(store.indexNames())
                .containsExactly("tidemark.timers.due/q", "tidemark.timers.laps/q", "tidemark.timers.lookup/q");
        assertThat(stored("tidemark.timers.due/q", Instant.EPOCH, "ada")).isEqualTo(VERSION + bytes("07"));
        assertThat(stored("tidemark.timers.lookup/q", "ada")).isEqualTo(VERSION + key(Instant.EPOCH));
    }

    @Test
    void aValueOfAnotherVersionIsRefused() {
        Backfill job = Backfill.open(store, "b");
        store.index("tidemark.backfill/b", Column.text("record")).put(Key.of("job"), new byte[] {2});
        assertRefused(UnsupportedFormatException.class, "version 2", job::state);
        assertRefused(UnsupportedFormatException.class, "version 2", job::reset);
    }
}
