package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.TestStores;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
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
        assertThat(rows("ready")).as("the header alone").isOne();
    }

    @Test
    void aLoneJobRunsWithinAFewHundredTurnsBehindAnotherTenantsBacklog() {
        scheduleMany("busy", BACKLOG, EPOCH.minusSeconds(60));
        scheduleNow(LONE);
        AtomicLong turns = new AtomicLong();
        AtomicLong waitingSince = new AtomicLong();
        List<Long> waits = new CopyOnWriteArrayList<>();
        // On the worker's own thread, handlers run in the order in which they were chosen.
        Worker worker = worker().withConcurrency(16).withFairness(1).withExecutor(Runnable::run);
        try (worker) {
            worker.start(timer -> {
                long turn = turns.incrementAndGet();
                if (timer.identity().equals(LONE)) {
                    waits.add(turn - waitingSince.get());
                } else if (turn == 1000) {
                    timers.schedule(LONE, EPOCH.minusSeconds(600), EMPTY);
                    waitingSince.set(turn);
                }
                return Outcome.DONE;
            });
            until(() -> waits.size() == 2);
        }
        assertThat(waits).allMatch(waited -> waited < 300);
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
        assertThat(List.of(timers.size(), rows("ready"))).containsExactly(1L, 1L);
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
