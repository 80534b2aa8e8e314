package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.Range;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What becomes of a timer after each kind of attempt, by a clock that the test moves. */
class WorkerRetryTest extends WorkerTestBase {
    private static final Range ALL = Range.all();

    private List<ScheduledTimer> deadLetters() {
        return timers.deadLetters(ALL, 1000).timers();
    }

    @Test
    void delaysDoubleWithJitterUpToTheLongest() {
        scheduleNow(A);
        Worker worker = worker().withRetry(Retry.exponential(ofSeconds(2), ofSeconds(16)));
        for (long seconds : new long[] {2, 4, 8, 16, 16}) {
            assertThat(worker.runDue(this::fail)).isOne();
            Instant next = timers.nextDue().orElseThrow();
            assertThat(Duration.between(clock.instant(), next)).isBetween(ofSeconds(seconds / 2), ofSeconds(seconds));
            clock.set(next.minusNanos(1));
            assertThat(worker.runDue(this::fail)).isZero();
            clock.set(next);
        }
    }

    @Test
    void timersThatFailTogetherDoNotComeBackTogether() {
        scheduleMany("acme", 100, EPOCH);
        worker().runDue(this::fail);
        assertThat(timers.byDueTime(ALL, 100).timers())
                .map(ScheduledTimer::dueAt)
                .hasSize(100)
                .doesNotHaveDuplicates();
    }

    @Test
    void theAttemptAndTheErrorLastThroughRestartsUntilTheTimerIsDead() {
        long id = timers.schedule(A, EPOCH, new byte[] {7}).id();
        for (int start = 0; start < 4; start++) {
            worker().withRetry(AT_ONCE.atMost(3)).runDue(this::fail);
            restart();
        }
        assertThat(ran).map(ScheduledTimer::attempt).containsExactly(1, 2, 3);
        assertThat(ran).map(ScheduledTimer::id).containsOnly(id);
        assertThat(ran)
                .map(timer -> timer.lastError().orElse("none"))
                .containsExactly("none", "java.io.IOException: down", "java.io.IOException: down");
        assertThat(timers.size()).isZero();
        assertThat(deadLetters()).singleElement().satisfies(dead -> {
            assertThat(List.of(dead.identity(), dead.id(), dead.attempt())).containsExactly(A, id, 3);
            assertThat(dead.payload()).containsExactly(7);
            assertThat(dead.lastError()).contains("java.io.IOException: down");
        });
    }

    @Test
    void theDefaultGivesUpAfterTwentyFiveAttemptsAndKeepsTheLetter() {
        scheduleNow(A);
        Worker worker = worker();
        while (worker.runDue(this::fail) > 0) {
            clock.advance(ofHours(1));
        }
        assertThat(List.of(worker.done(), worker.retried(), worker.dead(), timers.deadCount()))
                .containsExactly(0L, 24L, 1L, 1L);
    }

    @Test
    void theLargestPayloadKeepsItsAttemptsAndCanDie() {
        timers.schedule(A, EPOCH, new byte[TimerQueue.MAX_PAYLOAD_BYTES]);
        Worker worker = worker().withRetry(AT_ONCE.atMost(2));
        Handler<ScheduledTimer> handler = timer -> {
            throw new IllegalStateException("x".repeat(10_000));
        };
        assertThat(worker.runDue(handler) + worker.runDue(handler)).isEqualTo(2);
        assertThat(deadLetters().get(0).lastError().orElseThrow()).hasSize(500);
    }

    @Test
    void aFailedAssertionInAHandlerIsCountedAndReachesTheTest() {
        scheduleNow(A);
        scheduleNow(B);
        AssertionError error = new AssertionError("expected 1");
        Handler<ScheduledTimer> handler = timer -> {
            throw error;
        };
        assertThatThrownBy(() -> worker().runDue(handler)).isSameAs(error);
        assertThat(timers.byIdentity(ALL, 9).timers())
                .map(ScheduledTimer::attempt)
                .containsExactly(2, 1);
        assertThat(timers.running()).isEmpty();
    }

    @Test
    void keepBacksOffButNeverKills() {
        scheduleNow(A);
        Worker worker = worker().withRetry(Retry.fixed(ofSeconds(5)).atMost(1));
        for (int run = 1; run <= 3; run++) {
            worker.runDue(timer -> Outcome.KEEP);
            assertThat(timers.nextDue()).contains(EPOCH.plusSeconds(5L * run));
            clock.advance(ofSeconds(5));
        }
        assertThat(timers.deadCount()).isZero();
    }

    @Test
    void againAndANewSchedulingBothStartTheAttemptsAnew() {
        scheduleNow(A);
        scheduleNow(B);
        worker().withRetry(AT_ONCE).runDue(this::fail);
        timers.schedule(B, EPOCH.plusSeconds(9), EMPTY);
        worker().runDue(timer -> Outcome.again(EPOCH.plusSeconds(9)));
        assertThat(timers.byIdentity(ALL, 9).timers()).hasSize(2).allSatisfy(timer -> {
            assertThat(timer.dueAt()).isEqualTo(EPOCH.plusSeconds(9));
            assertThat(timer.attempt()).isOne();
            assertThat(timer.lastError()).isEmpty();
        });
    }

    @Test
    void aTimerThatIsCancelledOrReplacedWhileItFailsStaysSo() {
        scheduleNow(A);
        scheduleNow(B);
        worker().withRetry(AT_ONCE.atMost(1)).runDue(timer -> {
            if (timer.identity().equals(A)) {
                timers.cancel(A);
            } else {
                timers.schedule(B, EPOCH, new byte[] {2});
            }
            return fail(timer);
        });
        assertThat(List.of(timers.size(), timers.deadCount())).containsExactly(1L, 0L);
        assertThat(timers.get(B).orElseThrow().payload()).containsExactly(2);
    }

    @Test
    void writesThatThrowAreAFailureOfTheirTimerAlone() {
        put("results", List.of());
        scheduleMany("acme", 40, EPOCH);
        try (Worker worker = worker().withRetry(AT_ONCE.atMost(2))
                .start(timer -> Outcome.DONE.with(tx -> {
                    long n = timer.identity().getLong(1);
                    tx.index("results").put(Key.of(n), EMPTY);
                    tx.index(n == 39 ? "missing" : "results");
                }))) {
            until(() -> worker.done() + worker.dead() == 40);
        }
        assertThat(contents("results")).isEqualTo(numbers(0, 39));
        assertThat(deadLetters().get(0).lastError().orElseThrow()).contains("missing");
    }

    @Test
    void deadLettersAreRedrivenAndDeletedByRange() {
        scheduleMany("acme", 1500, EPOCH);
        scheduleMany("bolt", 3, EPOCH);
        worker().withRetry(AT_ONCE.atMost(1)).runDue(this::fail);
        List<Long> ids = ran.stream().limit(1500).map(ScheduledTimer::id).toList();
        ran.clear();

        assertThat(timers.redrive(ALL.prefix(Key.of("acme")))).isEqualTo(1500);
        worker().runDue(this::succeed);
        assertThat(ran.stream().map(ScheduledTimer::id).toList()).isEqualTo(ids);
        assertThat(ran).allMatch(timer -> timer.attempt() == 1);
        assertThat(timers.deleteDead(ALL.prefix(B))).isOne();
        assertThat(deadLetters()).map(ScheduledTimer::identity).containsExactly(Key.of("bolt", 0), Key.of("bolt", 1));
    }

    @Test
    void anIdentityCanDieTwiceAndARedriveReplacesNoTimer() {
        for (byte payload = 1; payload <= 2; payload++) {
            timers.schedule(A, EPOCH, new byte[] {payload});
            worker().withRetry(AT_ONCE.atMost(1)).runDue(this::fail);
        }
        ran.clear();
        for (int i = 0; i < 2; i++) {
            assertThat(timers.redrive(ALL)).isOne();
            worker().runDue(this::succeed);
        }
        assertThat(ran).map(timer -> (int) timer.payload()[0]).containsExactly(2, 1);
    }

    @Test
    void theGaugesFollowTheClock() {
        Worker worker = worker();
        scheduleMany("acme", 3, EPOCH.plusSeconds(10));
        assertThat(List.of(worker.backlog(), worker.oldestDueAge())).containsExactly(0L, Duration.ZERO);
        clock.advance(ofSeconds(14));
        assertThat(List.of(worker.backlog(), worker.oldestDueAge())).containsExactly(3L, ofSeconds(4));
    }

    @Test
    void misuseNamesItsCause() {
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        assertRefused(bad, "at least 1", () -> worker().withConcurrency(0));
        assertRefused(bad, "1 to 2", () -> worker().withFairness(3));
        assertRefused(bad, "positive", () -> worker().withTimeout(Duration.ZERO));
        assertRefused(bad, "at least 1", () -> AT_ONCE.atMost(0));
        assertRefused(bad, "longest", () -> Retry.exponential(ofHours(1), ofSeconds(1)));
        assertRefused(bad, "zero to 100 years", () -> Retry.fixed(ofSeconds(-1)));
        assertRefused(bad, "positive", () -> Recurrence.every(Duration.ZERO));

        put("jobs", 1);
        DrainReport report = Drain.open(store, "d", "jobs").tick(ALL, 1, row -> Outcome.again(EPOCH));
        assertThat(report.failures().get(0).cause()).hasMessageContaining("Only a timer");
    }
}
