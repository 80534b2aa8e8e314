package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.concurrency.Race;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Conditional scheduling, listings, dropping, and the typed view. */
class TimerCallsTest extends WorkerTestBase {
    private static final Range ALL = Range.all();

    @Test
    void oneOfEightThreadsSchedulesEachAbsentTimer() {
        AtomicInteger winners = new AtomicInteger();
        try (Race race = new Race()) {
            for (int i = 0; i < 8; i++) {
                race.start(() -> numbers(0, 200).stream()
                        .filter(n -> timers.scheduleIfAbsent(Key.of("acme", n), EPOCH, EMPTY))
                        .forEach(n -> winners.incrementAndGet()));
            }
        }
        assertThat(winners).hasValue(200);
    }

    @Test
    void aTransactionReadsItsOwnTimers() {
        store.write(tx -> {
            assertThat(timers.scheduleIfAbsent(tx, A, EPOCH, new byte[] {1})).isTrue();
            assertThat(timers.scheduleIfAbsent(tx, A, EPOCH, new byte[] {2})).isFalse();
            assertThat(timers.get(tx, A).orElseThrow().payload()).containsExactly(1);
            timers.cancel(tx, A);
            assertThat(timers.get(tx, A)).isEmpty();
        });
    }

    @Test
    void listingsPageInEitherOrderWithoutTakingTheQueueOver() {
        numbers(0, 5).forEach(n -> timers.schedule(Key.of("acme", n), EPOCH.minusSeconds(n), EMPTY));
        scheduleNow(B);
        TimerReader reader = TimerReader.of(store, "q");
        Range acme = ALL.prefix(Key.of("acme"));
        Range overdue = ALL.before(Key.of(EPOCH));

        TimerPage first = reader.byIdentity(acme, 3);
        TimerPage last = reader.byIdentity(acme, first.next().orElseThrow(), 3);
        assertThat(List.of(numbersOf(first), numbersOf(last))).containsExactly(List.of(0L, 1L, 2L), List.of(3L, 4L));
        assertThat(last.next()).isEmpty();
        first = reader.byDueTime(overdue, 3);
        last = reader.byDueTime(overdue, first.next().orElseThrow(), 3);
        assertThat(List.of(numbersOf(first), numbersOf(last))).containsExactly(List.of(4L, 3L, 2L), List.of(1L));

        assertThat(reader.deadLetters(ALL, 3).timers()).isEmpty();
        worker().withRetry(AT_ONCE.atMost(1)).runDue(this::fail);
        last = reader.deadLetters(acme, reader.deadLetters(acme, 3).next().orElseThrow(), 3);
        assertThat(numbersOf(last)).containsExactly(3L, 4L);
        assertRefused(IllegalArgumentException.class, "[q]", () -> TimerReader.of(store, "other"));
    }

    private static List<Long> numbersOf(TimerPage page) {
        return page.timers().stream().map(timer -> timer.identity().getLong(1)).toList();
    }

    @Test
    void largePayloadsShortenAPageAndLoseNoTimer() {
        numbers(0, 3).forEach(n -> timers.schedule(Key.of("acme", n), EPOCH, new byte[3 << 20]));
        TimerPage first = timers.byIdentity(ALL, 50);
        assertThat(numbersOf(first)).containsExactly(0L, 1L);
        assertThat(numbersOf(timers.byIdentity(ALL, first.next().orElseThrow(), 50)))
                .containsExactly(2L);
    }

    @Test
    void aDroppedQueueLeavesNothingAndItsNameIsFree() {
        scheduleNow(A);
        worker().withFairness(1).withRetry(AT_ONCE.atMost(1)).runDue(this::fail);
        timers.drop();
        assertThat(store.indexNames()).isEmpty();
        assertThat(store.guardOf("tidemark.timers.due/q")).isEmpty();
        assertThat(TimerQueue.open(store, "q", Column.uuid("other")).deadCount())
                .isZero();
    }

    @Test
    void droppingOneOfAShardsQueuesSparesTheOther() {
        Owner shard = store.acquire("shard");
        TimerQueue kept = TimerQueue.open(store, shard, "kept", Column.int64("n"));
        TimerQueue.open(store, shard, "dropped", Column.int64("n")).drop();
        kept.schedule(Key.of(1), EPOCH, EMPTY);
        assertThat(TimerReader.names(store)).containsExactly("kept", "q");
    }

    @Test
    void theTypedViewEncodesAndDecodes() {
        TimerQueue queue = TimerQueue.open(store, "mails", Column.uuid("id"));
        TypedQueue<UUID, String> mails = queue.typed(KeyCodec.uuid(), ValueCodec.text());
        UUID id = new UUID(1, 2);
        mails.schedule(id, EPOCH, "Welcome");
        assertThat(mails.scheduleIfAbsent(id, EPOCH, "Again")).isFalse();
        assertThat(mails.get(id).map(TypedTimer::payload)).contains("Welcome");

        List<Object> seen = new ArrayList<>();
        Worker.on(queue).runDue(mails.handler(mail -> {
            seen.addAll(List.of(mail.identity(), mail.payload(), mail.timer().attempt()));
            return Outcome.DONE;
        }));
        assertThat(seen).containsExactly(id, "Welcome", 1);
        assertRefused(IllegalArgumentException.class, "tenant", () -> timers.typed(KeyCodec.uuid(), ValueCodec.text()));
    }
}
