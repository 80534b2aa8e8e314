package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.concurrency.Race;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads share a workflow, and workflows share transactions and owners. */
class SharedWorkTest extends StoreTestBase {
    private static final Column N = Column.int64("n");

    private final Queue<Long> ran = new ConcurrentLinkedQueue<>();

    private Outcome finishSlowly(Key key) {
        ran.add(key.getLong(0));
        LockSupport.parkNanos(200_000);
        return Outcome.DONE;
    }

    private static void onFourThreads(Supplier<DrainReport> tick) {
        try (Race race = new Race()) {
            for (int i = 0; i < 4; i++) {
                race.start(() -> {
                    while (tick.get().truncated()) {
                        Thread.onSpinWait();
                    }
                });
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100})
    void fourThreadsFireAHundredTimersAHundredTimes(int limit) {
        TimerQueue timers = TimerQueue.open(store, "q", N);
        numbers(0, 100).forEach(n -> timers.schedule(Key.of(n), EPOCH, EMPTY));
        onFourThreads(() -> timers.fire(Instant.now(), limit, timer -> finishSlowly(timer.identity())));
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 100));
        assertThat(timers.size()).isZero();
    }

    @Test
    void fourThreadsOnOneDrainAreOfferedDifferentRows() {
        put("jobs", numbers(0, 100));
        Drain drain = Drain.open(store, "d", "jobs");
        onFourThreads(() -> drain.tick(Range.all(), 7, row -> finishSlowly(row.key())));
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 100));
    }

    @Test
    void soAreThreadsThatEachOpenTheDrain() {
        put("jobs", numbers(0, 100));
        onFourThreads(() -> Drain.open(store, "d", "jobs").tick(Range.all(), 7, row -> finishSlowly(row.key())));
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 100));
    }

    @Test
    void aTimerScheduledAgainWhileItRunsWaitsForThatRun() {
        TimerQueue timers = TimerQueue.open(store, "q", N);
        timers.schedule(Key.of(1), EPOCH.minusSeconds(1), EMPTY);
        List<Integer> doneMeanwhile = new ArrayList<>();
        timers.fire(EPOCH, 50, timer -> {
            timers.schedule(Key.of(1), EPOCH, EMPTY);
            doneMeanwhile.add(timers.fire(EPOCH, 50, again -> Outcome.DONE).done());
            return Outcome.DONE;
        });
        assertThat(doneMeanwhile).containsExactly(0);
        assertThat(timers.fire(EPOCH, 50, timer -> Outcome.DONE).done()).isOne();
    }

    @Test
    void aHandlerMovesItsTimerToAnotherQueue() {
        TimerQueue timers = TimerQueue.open(store, "q", N);
        TimerQueue retries = TimerQueue.open(store, "retries", N);
        timers.schedule(Key.of(1), EPOCH, EMPTY);
        DrainReport report = timers.fire(
                EPOCH, 50, timer -> Outcome.DONE.with(tx -> retries.schedule(tx, timer.identity(), EPOCH, EMPTY)));
        assertThat(report.failures()).isEmpty();
        assertThat(List.of(timers.size(), retries.size())).containsExactly(0L, 1L);
    }

    @Test
    void aShardTakesOnAnotherQueueAndItsOpenOnesGoOn() {
        Owner shard = store.acquire("shard", TimerQueue.guardedNames("first"));
        TimerQueue first = TimerQueue.open(store, shard, "first", N);
        TimerQueue second = TimerQueue.open(store, shard, "second", N);
        for (TimerQueue queue : List.of(first, second)) {
            queue.schedule(Key.of(1), EPOCH, EMPTY);
            assertThat(queue.fire(EPOCH, 50, timer -> Outcome.DONE).done()).isOne();
        }
    }
}
