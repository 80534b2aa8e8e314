package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scheduling stays the same timer through retries, occurrences and new payloads. */
class TimerIdentityTest extends WorkerTestBase {
    private static final Recurrence HOURLY = Recurrence.every(ofHours(1));
    private static final Range ALL = Range.all();

    /** Each gives a timer a new row. */
    enum Move {
        RETRY,
        KEEP,
        AGAIN,
        OCCURRENCE,
        OCCURRENCE_BY_FIRE,
        OCCURRENCE_AFTER_A_DEAD_LETTER,
        NEW_PAYLOAD
    }

    private ScheduledTimer scheduleFor(Move move) {
        boolean recurs = move.compareTo(Move.OCCURRENCE) >= 0;
        return recurs ? timers.repeat(A, HOURLY, EMPTY, EPOCH) : scheduleNow(A);
    }

    private void moveTwice(Move move) {
        for (byte n = 0; n < 2; n++) {
            clock.advance(ofHours(1));
            switch (move) {
                case RETRY -> worker().runDue(this::fail);
                case KEEP -> worker().runDue(timer -> Outcome.KEEP);
                case AGAIN -> worker().runDue(timer -> Outcome.again(clock.instant()));
                case OCCURRENCE -> worker().runDue(this::succeed);
                case OCCURRENCE_BY_FIRE -> timers.fire(clock.instant(), 9, this::succeed);
                case OCCURRENCE_AFTER_A_DEAD_LETTER ->
                    worker().withRetry(AT_ONCE.atMost(1)).runDue(this::fail);
                case NEW_PAYLOAD -> timers.repeat(A, HOURLY, new byte[] {n}, clock.instant());
            }
            restart();
        }
    }

    private static List<Key> identities(TimerPage page) {
        return page.timers().stream().map(ScheduledTimer::identity).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aCleanupTakesATimerThatHasMoved(Move move) {
        scheduleFor(move);
        TimerQueue.Cleanup cleanup = timers.planCleanup(EPOCH.plus(ofHours(9)));
        moveTwice(move);
        scheduleNow(B);
        assertThat(timers.cleanUp(cleanup)).isOne();
        assertThat(identities(timers.byIdentity(ALL, 9))).containsExactly(B);
    }

    @ParameterizedTest
    @EnumSource
    void anIdBoundGoesByTheScheduling(Move move) {
        long id = scheduleFor(move).id();
        moveTwice(move);
        scheduleNow(B);
        assertThat(identities(timers.byIdentity(ALL.idAtMost(id), 9))).containsExactly(A);
        assertThat(identities(timers.byDueTime(ALL.idAtMost(id), 9))).containsExactly(A);
        assertThat(identities(timers.byIdentity(ALL.idAbove(id), 9))).containsExactly(B);
        assertThat(identities(timers.byDueTime(ALL.idAbove(id), 9))).containsExactly(B);
        assertThat(timers.deadLetters(ALL.idAtMost(id), 9).timers()).hasSize((int) timers.deadCount());
        assertThat(timers.deleteDead(ALL.idAbove(id))).isZero();
        assertThat(timers.cancelAll(ALL.idAbove(id))).isOne();
        assertThat(timers.cancelAll(ALL.idAtMost(id - 1))).isZero();
        assertThat(timers.cancelAll(ALL.idAtMost(id))).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aTimerThatHasMovedCanBeCancelledByWhatSchedulingItReturned(Move move) {
        ScheduledTimer scheduled = scheduleFor(move);
        moveTwice(move);
        assertThat(timers.cancel(scheduled)).isTrue();
        scheduleFor(move);
        assertThat(timers.cancel(scheduled)).isFalse();
    }

    @Test
    void aBoundedListingPagesPastLaterTimers() {
        List.of(0, 1, 4, 5, 8, 9).forEach(n -> scheduleNow(Key.of("acme", n)));
        Range soFar = ALL.idAtMost(timers.planCleanup(EPOCH).idAtMost());
        List.of(2, 3, 6, 7, 10, 11, 12, 13).forEach(n -> scheduleNow(Key.of("acme", n)));
        worker().runDue(this::fail);
        for (int limit = 1; limit <= 7; limit++) {
            TimerPage page = timers.byIdentity(soFar, limit);
            List<Key> listed = new ArrayList<>(identities(page));
            while (page.next().isPresent()) {
                assertThat(page.timers()).hasSize(limit);
                page = timers.byIdentity(soFar, page.next().get(), limit);
                assertThat(page.timers()).isNotEmpty();
                listed.addAll(identities(page));
            }
            assertThat(listed).map(key -> key.getLong(1)).containsExactly(0L, 1L, 4L, 5L, 8L, 9L);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancelAllBesideAWorkerLeavesNone(boolean recurs) {
        int count = 4000;
        for (long n = count - 1L; n >= 0; n--) { // The worker starts where the cancellation ends.
            if (recurs) {
                timers.repeat(
                        Key.of("acme", n), HOURLY, EMPTY, EPOCH.minus(ofHours(1).plusMillis(n)));
            } else {
                timers.schedule(Key.of("acme", n), EPOCH.minusMillis(n), EMPTY);
            }
        }
        try (Worker worker = worker().start(recurs ? this::succeed : this::fail)) {
            until(() -> worker.done() + worker.retried() > 0);
            assertThat(timers.cancelAll(ALL.prefix(Key.of("acme")))).isEqualTo(count);
        }
        assertThat(timers.size()).isZero();
    }

    @Test
    void eachOccurrenceStillHasItsOwnId() {
        scheduleFor(Move.OCCURRENCE);
        moveTwice(Move.OCCURRENCE);
        assertThat(ran).map(ScheduledTimer::id).hasSize(2).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHandlerThatRepeatsItsTimerWithANewPayloadRunsOnce(boolean byWorker) {
        put("results", List.of());
        timers.repeat(A, HOURLY, new byte[] {0}, EPOCH);
        Handler<ScheduledTimer> handler = timer -> {
            ran.add(timer);
            timers.repeat(A, HOURLY, new byte[] {(byte) ran.size()}, clock.instant());
            return Outcome.DONE.with(tx -> tx.index("results").put(Key.of((long) timer.payload()[0]), EMPTY));
        };
        for (int call = 0; call < 6; call++) {
            clock.set(EPOCH.plus(ofHours(1 + call / 3)));
            if (byWorker) {
                worker().runDue(handler);
            } else {
                assertThat(timers.fire(clock.instant(), 9, handler).superseded())
                        .isZero();
            }
        }
        assertThat(ran).map(timer -> (int) timer.payload()[0]).containsExactly(0, 1);
        assertThat(contents("results")).containsExactly(0L, 1L);
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofHours(3)));
    }

    @Test
    void aHandlerThatRepeatsItsTimerAndFailsIsChargedWithTheFailure() {
        timers.repeat(A, HOURLY, new byte[] {0}, EPOCH);
        clock.advance(ofHours(1));
        for (int call = 0; call < 4; call++) {
            worker().withRetry(AT_ONCE.atMost(2)).runDue(timer -> {
                timers.repeat(A, HOURLY, new byte[] {(byte) timer.attempt()}, clock.instant());
                return fail(timer);
            });
        }
        assertThat(ran).map(timer -> (int) timer.payload()[0]).containsExactly(0, 1);
        assertThat(timers.deadCount()).isOne();
        assertThat(timers.get(A).orElseThrow().payload()).containsExactly(2);
    }

    @Test
    void anAttemptThatWasGivenANewPayloadIsStillRunningAndCanCrash() {
        timers.repeat(A, HOURLY, EMPTY, EPOCH);
        clock.advance(ofHours(1));
        try (Worker worker = worker().start(timer -> {
            ran.add(timer);
            await(new CountDownLatch(1));
            return Outcome.DONE;
        })) {
            until(() -> ran.size() == 1);
            timers.repeat(A, HOURLY, new byte[] {1}, clock.instant());
            List<ScheduledTimer> running = timers.running();
            takeOver();
            until(() -> !worker.isRunning());
            assertThat(running).hasSize(1);
        }
        worker().runDue(this::succeed);
        assertThat(ran).map(ScheduledTimer::attempt).containsExactly(1, 2);
        assertThat(rows("running")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRecurrenceThatIsCancelledAndMadeAgainIsAnotherTimer(boolean byWorker) {
        put("results", List.of());
        timers.repeat(A, HOURLY, EMPTY, EPOCH);
        clock.advance(ofHours(1));
        Handler<ScheduledTimer> handler = timer -> {
            timers.cancel(A);
            timers.repeat(A, HOURLY, EMPTY, EPOCH);
            return Outcome.DONE.with(tx -> tx.index("results").put(Key.of(1), EMPTY));
        };
        if (byWorker) {
            worker().runDue(handler);
        } else {
            timers.fire(clock.instant(), 9, handler);
        }
        assertThat(contents("results")).isEmpty();
        assertThat(timers.nextDue()).contains(clock.instant());
    }
}
