package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimerQueueTest extends StoreTestBase {
    private static final Column[] IDENTITY = {Column.text("userId"), Column.text("tenantId")};
    private static final Key ADA = user("ada");
    private static final Key BO = user("bo");

    private TimerQueue timers;

    @BeforeEach
    void takeOver() {
        timers = TimerQueue.open(store, "q", IDENTITY);
    }

    @AfterEach
    void noLookupRowIsLeftBehind() {
        assertThat(store.index("tidemark.timers.lookup/q").count(Range.all())).isEqualTo(timers.size());
    }

    private static Key user(String name) {
        return Key.of(name, "acme");
    }

    private static Instant at(long second) {
        return Instant.ofEpochSecond(second);
    }

    private List<Key> fireAll(long now) {
        List<Key> fired = new ArrayList<>();
        DrainReport report;
        do {
            report = timers.fire(at(now), 2, timer -> fired.add(timer.identity()) ? Outcome.DONE : Outcome.KEEP);
        } while (report.truncated());
        return fired;
    }

    @Test
    void schedulingAgainMovesTheTimer() {
        timers.schedule(ADA, at(10), new byte[] {1});
        timers.schedule(BO, at(20), EMPTY);
        timers.schedule(ADA, at(30), new byte[] {2});
        restart();
        takeOver();

        assertThat(timers.get(ADA).orElseThrow().dueAt()).isEqualTo(at(30));
        assertThat(timers.get(ADA).orElseThrow().payload()).containsExactly(2);
        assertThat(timers.nextDue()).contains(at(20));
        assertThat(List.of(timers.backlog(at(19)), timers.backlog(at(20)), timers.size()))
                .containsExactly(0L, 1L, 2L);
        assertThat(fireAll(29)).containsExactly(BO);
        assertThat(fireAll(30)).containsExactly(ADA);
        assertThat(timers.get(ADA)).isEmpty();
        assertThat(timers.nextDue()).isEmpty();
    }

    @Test
    void timersMayBeDueAtEitherEndOfTime() {
        timers.schedule(ADA, Instant.MAX, EMPTY);
        timers.schedule(BO, Instant.MIN, EMPTY);
        assertThat(fireAll(0)).containsExactly(BO);
        assertThat(timers.fire(Instant.MAX, 1, timer -> Outcome.DONE).done()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTimerScheduledBehindWhatWasHandledFires(boolean midLap) {
        timers.schedule(user("first"), at(100), EMPTY);
        if (midLap) {
            timers.schedule(user("second"), at(100), EMPTY);
        }
        timers.fire(at(100), 1, timer -> Outcome.DONE);
        timers.schedule(ADA, at(70), EMPTY);
        assertThat(fireAll(100)).contains(ADA);
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 10, 99})
    void finishingATimerSparesItsRescheduledSelf(long newTime) {
        timers.schedule(ADA, at(10), EMPTY);
        DrainReport report = timers.fire(at(10), 50, timer -> {
            timers.schedule(ADA, at(newTime), EMPTY);
            return Outcome.DONE;
        });
        assertThat(report.superseded()).isOne();
        assertThat(timers.get(ADA).map(ScheduledTimer::dueAt)).contains(at(newTime));
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 10, 99})
    void cleaningUpOrCancellingATimerSparesItsRescheduledSelf(long newTime) {
        ScheduledTimer earlier = timers.schedule(ADA, at(10), EMPTY);
        timers.schedule(BO, at(10), EMPTY);
        TimerQueue.Cleanup cleanup = timers.planCleanup(at(100));
        ScheduledTimer later = timers.schedule(ADA, at(newTime), EMPTY);

        assertThat(timers.cleanUp(cleanup)).isOne();
        assertThat(timers.cleanUp(cleanup)).isZero();
        assertThat(timers.cancel(earlier)).isFalse();
        assertThat(timers.get(ADA).map(ScheduledTimer::id)).contains(later.id());
        assertThat(timers.cancel(later)).isTrue();
        assertThat(timers.size()).isZero();
    }

    @Test
    void aCleanupOfManyBatchesStopsAtItsCutoff() {
        timers.owner().write(tx -> numbers(0, 2600).forEach(n -> timers.schedule(tx, user("u" + n), at(n), EMPTY)));
        assertThat(timers.cleanUp(timers.planCleanup(at(2500)))).isEqualTo(2500);
        assertThat(timers.nextDue()).contains(at(2500));
    }

    @Test
    void aTimerCancelledOrPutOffEarlierInThePageDoesNotFire() {
        List.of(ADA, BO, user("cy")).forEach(identity -> timers.schedule(identity, at(1), EMPTY));
        List<Key> fired = new ArrayList<>();
        timers.fire(at(1), 50, timer -> {
            fired.add(timer.identity());
            timers.cancel(BO);
            timers.schedule(user("cy"), at(2), EMPTY);
            return Outcome.DONE;
        });
        assertThat(fired).containsExactly(ADA);
        assertThat(timers.cancel(BO)).isFalse();
    }

    @Test
    void aTimerCanRepeatInTheCommitThatFinishesIt() {
        timers.schedule(ADA, at(1), EMPTY);
        long before = store.stats().commits();
        timers.fire(at(1), 1, timer -> Outcome.DONE.with(tx -> timers.schedule(tx, ADA, at(2), EMPTY)));
        assertThat(store.stats().commits() - before).isOne();
        assertThat(fireAll(2)).containsExactly(ADA);
    }

    @Test
    void everyWriteOfAPredecessorIsFenced() {
        TimerQueue old = timers;
        ScheduledTimer timer = old.schedule(ADA, at(1), EMPTY);
        takeOver();

        Class<FencedException> fenced = FencedException.class;
        assertRefused(fenced, "q", () -> old.schedule(BO, at(1), EMPTY));
        assertRefused(fenced, "q", () -> old.cancel(ADA));
        assertRefused(fenced, "q", () -> old.cancel(timer));
        assertRefused(fenced, "q", () -> old.cleanUp(old.planCleanup(at(9))));
        assertRefused(fenced, "q", () -> old.fire(at(1), 1, due -> Outcome.DONE));
        assertRefused(fenced, "q", () -> store.write(tx -> old.cancel(tx, ADA)));
        assertThat(fireAll(1)).containsExactly(ADA);
    }

    @Test
    void aTimerThatWasFiringDuringATakeoverFiresAgain() {
        timers.schedule(ADA, at(1), EMPTY);
        assertThatThrownBy(() -> timers.fire(at(1), 1, timer -> {
                    takeOver();
                    return Outcome.DONE;
                }))
                .isInstanceOf(FencedException.class);
        assertThat(fireAll(1)).containsExactly(ADA);
    }

    @Test
    void aQueueUnderAWiderOwnerIsGuardedByIt() {
        Owner shard = store.acquire("shard", "leases");
        assertRefused(FencedException.class, "q", () -> TimerQueue.open(store, shard, "q", IDENTITY));

        TimerQueue queue = TimerQueue.open(store, shard, "r", IDENTITY);
        assertRefused(FencedException.class, "shard", () -> TimerQueue.open(store, "r", IDENTITY));
        queue.schedule(ADA, at(1), EMPTY);
        store.acquire("shard");
        assertRefused(FencedException.class, "shard", () -> queue.cancel(ADA));
    }

    @Test
    void misuseNamesItsCauseAndChangesNothing() {
        timers.schedule(ADA, at(1), EMPTY);
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        assertRefused(bad, "userId", () -> TimerQueue.open(store, "q", Column.int64("other")));
        assertRefused(bad, "1 to 15 columns", () -> TimerQueue.open(store, "r"));
        assertRefused(bad, "'dueAt'", () -> TimerQueue.open(store, "r", Column.instant("dueAt")));
        assertRefused(bad, "tenantId", () -> timers.schedule(Key.of("ada"), at(2), EMPTY));
        assertRefused(bad, "tenantId", () -> timers.schedule(Key.of("ada", 7), at(2), EMPTY));
        assertRefused(bad, "payload", () -> timers.schedule(ADA, at(2), new byte[TimerQueue.MAX_PAYLOAD_BYTES + 1]));
        assertRefused(NullPointerException.class, "dueAt", () -> timers.schedule(ADA, null, EMPTY));
        assertThat(fireAll(1)).containsExactly(ADA);
    }
}
