package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A timer that goes after its page was read, and before its turn, does not fire. */
class CancelledTimerTest extends WorkerTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"cancel", "cancel the scheduling", "cancelAll", "cleanUp", "schedule", "repeat"})
    void anEarlierHandlerOfThePageRemovesIt(String how) {
        scheduleNow(A);
        ScheduledTimer second = scheduleNow(B);
        Instant later = clock.instant().plusSeconds(60);
        timers.fire(clock.instant(), 50, timer -> {
            switch (how) {
                case "cancel" -> timers.cancel(B);
                case "cancel the scheduling" -> timers.cancel(second);
                case "cancelAll" -> timers.cancelAll(Range.all());
                case "cleanUp" -> timers.cleanUp(timers.planCleanup(later));
                case "schedule" -> timers.schedule(B, later, EMPTY);
                default -> timers.repeat(B, now -> later, EMPTY, clock.instant());
            }
            return succeed(timer);
        });
        assertThat(ran).extracting(ScheduledTimer::identity).containsExactly(A);
    }

    @Test
    void itsCancellationHadNotCommittedWhenThePageWasRead() {
        scheduleNow(A);
        scheduleNow(B);
        CompletableFuture<DrainReport> tick = new CompletableFuture<>();
        try (OpenTransaction tx = store.begin()) {
            timers.cancel(tx, B);
            tick.completeAsync(() -> timers.fire(clock.instant(), 50, this::succeed), work -> new Thread(work).start());
            until(() -> timers.timetable.inHand.holds(B));
            tx.commit();
        }
        assertThat(tick.join().done()).isOne();
        assertThat(ran).extracting(ScheduledTimer::identity).containsExactly(A);
    }

    @Test
    void itIsCancelledThroughTheHandleOfADroppedQueueOfTheSameName() {
        Owner shard = store.acquire("shard");
        Column[] identity = timers.identityColumns().toArray(Column[]::new);
        TimerQueue dropped = TimerQueue.open(store, shard, "other", identity);
        dropped.drop();
        TimerQueue queue = TimerQueue.open(store, shard, "other", identity);
        queue.schedule(A, clock.instant(), EMPTY);
        queue.fire(clock.instant(), 50, timer -> Outcome.DONE);
        queue.schedule(A, clock.instant(), EMPTY);
        queue.schedule(B, clock.instant(), EMPTY);
        queue.fire(clock.instant(), 50, timer -> {
            dropped.cancel(B);
            return succeed(timer);
        });
        assertThat(ran).extracting(ScheduledTimer::identity).containsExactly(A);
    }
}
