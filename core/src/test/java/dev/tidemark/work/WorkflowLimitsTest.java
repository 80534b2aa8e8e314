package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.map.ExpiringMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits that the manual states: just below, at, and just past each. */
class WorkflowLimitsTest extends WorkerTestBase {
    private static final Range ALL = Range.all();

    private static Column[] columns(int count) {
        return IntStream.range(0, count).mapToObj(i -> Column.text("c" + i)).toArray(Column[]::new);
    }

    private static Key key(int parts, int bytes, String letter) {
        return Key.of(IntStream.range(0, parts)
                .mapToObj(i -> i == 0 ? letter.repeat(bytes - parts) : "")
                .toArray());
    }

    /** Takes a timer through every index that a queue has. */
    private void assertDiesAndComesBack(TimerQueue queue, Key identity, byte[] payload) {
        queue.schedule(identity, EPOCH, payload);
        Worker worker =
                Worker.on(queue).withClock(clock).withFairness(identity.size()).withRetry(AT_ONCE.atMost(1));
        worker.runDue(this::fail);
        ran.clear();
        assertThat(queue.redrive(ALL.prefix(identity))).isOne();
        assertThat(queue.fire(EPOCH, 1, this::succeed).done()).isOne();
        assertThat(ran.element().identity()).isEqualTo(identity);
        assertThat(ran.element().payload()).isEqualTo(payload);
        assertThat(queue.size() + queue.deadCount()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 1011, 1", "1, 1012, 200", "14, 1012, 199", "15, 1012, 200"})
    void theWidestAndLongestIdentitiesWork(int parts, int bytes, int nameBytes) {
        TimerQueue queue = TimerQueue.open(store, "n".repeat(nameBytes), columns(parts));
        assertDiesAndComesBack(queue, key(parts, bytes, "x"), EMPTY);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 0})
    void theLargestPayloadsWork(int bytesToSpare) {
        assertDiesAndComesBack(timers, A, new byte[TimerQueue.MAX_PAYLOAD_BYTES - bytesToSpare]);
    }

    @Test
    void aQueueRefusesWhatIsJustPastItsLimits() {
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        TimerQueue queue = TimerQueue.open(store, "r", columns(1));
        byte[] tooLarge = new byte[(64 << 20) - 4];
        assertRefused(bad, "1 to 15 columns, not 16", () -> TimerQueue.open(store, "s", columns(16)));
        assertRefused(bad, "200 UTF-8 bytes, not 201", () -> TimerQueue.open(store, "n".repeat(201), columns(1)));
        assertRefused(bad, "1012 bytes, not 1013", () -> queue.schedule(key(1, 1013, "x"), EPOCH, EMPTY));
        assertRefused(bad, "67108859 bytes, not 67108860", () -> timers.schedule(A, EPOCH, tooLarge));
    }

    @ParameterizedTest
    @CsvSource({"15, 1023", "16, 1024"})
    void theOtherWorkflowsTakeAnyKeyThatTheStoreDoes(int parts, int bytes) {
        List<Key> keys = List.of(key(parts, bytes, "a"), key(parts, bytes, "b"), key(parts, bytes, "c"));
        Index index = store.index("rows", columns(parts));
        keys.forEach(key -> index.put(key, EMPTY));

        Parents paged = Parents.paged(
                (after, limit) -> keys.subList(after.map(keys::indexOf).orElse(-1) + 1, 3));
        for (Parents parents : List.of(Parents.of(keys), Parents.inIndex("rows"), paged)) {
            Backfill job = Backfill.open(store, "job");
            job.run(parents, Slice.all(), parent -> {
                parent.save(parent.key());
                return parent.key().equals(keys.get(1)) ? Outcome.KEEP : Outcome.DONE;
            });
            assertThat(job.run(parents, Slice.all(), parent -> Outcome.DONE).done())
                    .isOne();
            assertThat(job.doneThrough()).contains(keys.get(2));
            job.reset();
        }

        Drain drain = Drain.open(store, "d", "rows");
        keys.forEach(key -> drain.tick(ALL, 1, row -> row.key().equals(keys.get(0)) ? Outcome.KEEP : Outcome.DONE));
        assertThat(index.count(ALL)).isOne();

        ExpiringMap<Key, String> map =
                ExpiringMap.open(store, "m", KeyCodec.keys(columns(parts)), ValueCodec.text(), clock);
        map.put(keys.get(0), "v", Duration.ofSeconds(1));
        assertThat(map.get(keys.get(0))).isEqualTo("v");
        clock.advance(Duration.ofSeconds(1));
        map.put(keys.get(1), "v", Duration.ofSeconds(1));
        assertThat(store.index("tidemark.expiring.entries/m").count(ALL)).isOne();
    }
}
