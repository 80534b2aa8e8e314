package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.TestStores;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** {@code -Dtimers=1000000} gives the busy tenant its full backlog. */
class WorkerFairnessTest extends WorkerTestBase {
    private static final int BACKLOG = Integer.getInteger("timers", 50_000);
    private static final Key LONE = Key.of("lone", 0);

    private List<String> tenantsRun() {
        return ran.stream().map(timer -> timer.identity().getText(0)).toList();
    }

    /** Runs until the thread is interrupted, which ends {@code runDue}. */
    private void runTurns(int turns) {
        ran.clear();
        worker().withFairness(1).runDue(timer -> {
            if (ran.size() == turns - 1) {
                Thread.currentThread().interrupt();
            }
            return succeed(timer);
        });
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void tenantsTakeTurnsAndEachGoesInDueOrder() {
        store.write(tx ->
                numbers(0, 3).forEach(n -> timers.schedule(tx, Key.of("a", n), EPOCH.minusSeconds(n), EMPTY)));
        scheduleMany("b", 2, EPOCH);
        scheduleMany("c", 1, EPOCH);
        scheduleMany("not due", 1, EPOCH.plusSeconds(1));
        worker().withFairness(1).runDue(this::succeed);
        assertThat(tenantsRun()).containsExactly("a", "b", "c", "a", "b", "a");
        assertThat(ran.peek().identity()).isEqualTo(Key.of("a", 2));
        assertThat(rows("ready")).isZero();
    }

    @Test
    void aLoneJobRunsWithinAFewHundredTurnsBehindAnotherTenantsBacklog() {
        scheduleMany("busy", BACKLOG, EPOCH.minusSeconds(60));
        scheduleNow(LONE);
        AtomicLong turns = new AtomicLong();
        AtomicLong loneTurn = new AtomicLong();
        try (Worker worker = worker().withConcurrency(16).withFairness(1).start(timer -> {
            long turn = turns.incrementAndGet();
            if (timer.identity().equals(LONE)) {
                loneTurn.set(turn);
            }
            return Outcome.DONE;
        })) {
            until(() -> loneTurn.get() > 0);
            long first = loneTurn.getAndSet(0);
            long scheduledAtTurn = store.compute(tx -> {
                timers.schedule(tx, LONE, EPOCH.minusSeconds(600), EMPTY);
                return turns.get();
            });
            until(() -> loneTurn.get() > 0);
            long second = loneTurn.get() - scheduledAtTurn;
            System.out.println("Turns behind " + BACKLOG + " timers, at the start and later: " + first + ", " + second);
            assertThat(List.of(first, second)).allMatch(waited -> waited < 300);
            assertThat(worker.backlog()).isPositive();
        }
    }

    @Test
    void aTurnCostsAboutTheSameWithFiftyTimesTheBacklog() {
        long small = pagesPerTurn(1000);
        assertThat(pagesPerTurn(50_000)).isLessThan(2 * small);
    }

    private long pagesPerTurn(int backlog) {
        scheduleMany("busy", backlog, EPOCH);
        scheduleMany("other", backlog, EPOCH);
        runTurns(20);
        return TestStores.pagesReadBy(store, () -> runTurns(200)) / 200;
    }

    @Test
    void timersThatAreCancelledMovedOrFiredWhileListedLeaveNothingBehind() {
        scheduleMany("a", 100, EPOCH);
        scheduleMany("b", 100, EPOCH);
        runTurns(2);
        timers.fire(EPOCH, 50, timer -> Outcome.DONE);
        timers.cancel(Key.of("b", 50));
        timers.schedule(Key.of("b", 51), EPOCH.plusSeconds(1), EMPTY);
        restart();
        assertThat(worker().withFairness(1).runDue(this::succeed)).isEqualTo(146);
        assertThat(List.of(timers.size(), rows("ready"))).containsExactly(1L, 0L);
    }

    @Test
    void tenantsStillTakeTurnsAfterTheClockHasGoneBackAndForth() {
        scheduleMany("a", 10, EPOCH);
        scheduleMany("b", 10, EPOCH);
        runTurns(2);
        clock.set(EPOCH.minusSeconds(60));
        assertThat(worker().withFairness(1).runDue(this::succeed)).isZero();
        clock.set(EPOCH);
        runTurns(4);
        assertThat(tenantsRun()).containsExactly("a", "b", "a", "b");
    }

    @Test
    void theTenantsColumnsCanChangeFromWorkerToWorker() {
        scheduleMany("a", 10, EPOCH);
        runTurns(2);
        assertThat(worker().withFairness(2).runDue(timer -> Outcome.again(EPOCH)))
                .isEqualTo(8);
        assertThat(worker().runDue(this::succeed)).isEqualTo(8);
        assertThat(store.indexNames()).doesNotContain("tidemark.timers.ready/q");
    }
}
