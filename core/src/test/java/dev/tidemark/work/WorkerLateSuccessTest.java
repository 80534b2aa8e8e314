package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.concurrency.Race;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An outcome is committed however late it comes, unless its timer has been cancelled or replaced. */
class WorkerLateSuccessTest extends WorkerTestBase {
    private static final Recurrence HOURLY = Recurrence.every(ofHours(1));

    private final Semaphore release = new Semaphore(0);

    @BeforeEach
    void createResults() {
        put("results", List.of());
    }

    private static Key timer(long n) {
        return Key.of("acme", n);
    }

    private static Outcome withResult(Outcome outcome, ScheduledTimer timer) {
        return outcome.with(
                tx -> tx.index("results").put(Key.of(timer.identity().getLong(1)), EMPTY));
    }

    private Handler<ScheduledTimer> onceInterrupted(Outcome outcome) {
        return timer -> {
            ran.add(timer);
            until(Thread::interrupted);
            return withResult(outcome, timer);
        };
    }

    /** Returns once the handlers have lost their places, and their timeouts are recorded. */
    private Worker timeOut(int attempts, Function<ScheduledTimer, Outcome> outcomes) {
        long count = timers.size();
        Worker worker = worker().withConcurrency(16)
                .withTimeout(ofMillis(1))
                .withRetry(AT_ONCE.atMost(attempts))
                .start(timer -> {
                    ran.add(timer);
                    release.acquireUninterruptibly();
                    return withResult(outcomes.apply(timer), timer);
                });
        until(() -> worker.retried() + worker.dead() == count);
        return worker;
    }

    @Test
    void aSuccessJustAfterTheTimeoutRunsOnceWithItsWrites() {
        scheduleNow(A);
        try (Worker worker =
                worker().withTimeout(ofMillis(1)).withRetry(AT_ONCE.atMost(3)).start(onceInterrupted(Outcome.DONE))) {
            until(() -> worker.done() + worker.dead() > 0);
        }
        assertThat(ran).hasSize(1);
        assertThat(contents("results")).containsExactly(1L);
        assertThat(List.of(timers.size(), timers.deadCount())).containsOnly(0L);
    }

    @Test
    void aSuccessAfterTheRetryWasScheduledTakesItsPlace() {
        numbers(0, 3).forEach(n -> scheduleNow(timer(n)));
        try (Worker worker = timeOut(3, timer -> Outcome.DONE)) {
            timers.cancel(timer(1));
            timers.schedule(timer(2), EPOCH.plusSeconds(9), EMPTY);
            release.release(100);
            until(() -> worker.done() + worker.dead() > 0);
            assertThat(ran).hasSize(3);
            until(() -> worker.superseded() == 2);
        }
        assertThat(contents("results")).containsExactly(0L);
        assertThat(timers.byIdentity(Range.all(), 9).timers())
                .map(ScheduledTimer::identity)
                .containsExactly(timer(2));
    }

    @Test
    void aSuccessTakesBackItsDeadLetterUnlessTheTimerHasChanged() {
        List.of(0, 1, 2, 5, 6, 7, 8).forEach(n -> scheduleNow(timer(n)));
        List.of(3, 4).forEach(n -> timers.repeat(timer(n), HOURLY, EMPTY, EPOCH.minus(ofHours(1))));
        Function<ScheduledTimer, Outcome> outcomes =
                timer -> switch ((int) timer.identity().getLong(1)) {
                    case 2 -> Outcome.again(EPOCH.plusSeconds(9));
                    case 7 -> Outcome.KEEP;
                    case 8 -> Outcome.DONE.with(tx -> tx.index("missing"));
                    default -> Outcome.DONE;
                };
        try (Worker worker = timeOut(1, outcomes)) {
            timers.redrive(Range.all().prefix(timer(1)));
            timers.repeat(timer(3), HOURLY, new byte[] {3}, EPOCH);
            timers.cancel(timer(4));
            timers.schedule(timer(5), EPOCH.plusSeconds(9), EMPTY);
            timers.deleteDead(Range.all().prefix(timer(6)));
            release.release(100);
            until(() -> worker.done() == 4
                    && worker.superseded() == 3
                    && contents("results").contains(7L));
        }
        assertThat(ran).hasSize(9);
        assertThat(contents("results")).containsExactly(0L, 1L, 2L, 3L, 7L);
        assertThat(timers.deadLetters(Range.all(), 9).timers())
                .map(ScheduledTimer::identity)
                .containsExactly(timer(4), timer(5), timer(7), timer(8));
        assertThat(timers.byIdentity(Range.all(), 9).timers())
                .map(timer -> List.of(timer.identity(), timer.dueAt(), timer.payload().length))
                .containsExactly(
                        List.of(timer(2), EPOCH.plusSeconds(9), 0),
                        List.of(timer(3), EPOCH.plus(ofHours(1)), 1),
                        List.of(timer(5), EPOCH.plusSeconds(9), 0));
    }

    @Test
    void keepAfterATimeoutHasItsWritesAndIsStillAFailure() {
        scheduleNow(A);
        try (Worker worker =
                worker().withTimeout(ofMillis(1)).withRetry(AT_ONCE.atMost(2)).start(onceInterrupted(Outcome.KEEP))) {
            until(() -> worker.dead() == 1);
        }
        assertThat(ran).hasSize(2);
        assertThat(contents("results")).containsExactly(1L);
    }

    @Test
    void aSuccessThatACloseInterruptedIsRecorded() {
        scheduleNow(A);
        Semaphore handlerIsOut = new Semaphore(0);
        try (Race race = new Race()) {
            Worker worker = worker().withConcurrency(1)
                    .withExecutor(task -> new Thread(() -> {
                                task.run();
                                handlerIsOut.release();
                            })
                            .start())
                    .start(onceInterrupted(Outcome.DONE));
            until(() -> ran.size() == 1);
            // The worker's last commit waits for the handler, however long that takes to see its interrupt.
            race.start(() -> store.write(tx -> {
                release.release();
                handlerIsOut.acquireUninterruptibly();
            }));
            release.acquireUninterruptibly();
            assertThat(worker.close(Duration.ZERO)).isFalse();
        }
        assertThat(contents("results")).containsExactly(1L);
        assertThat(timers.size()).isZero();
    }

    @Test
    void aSuccessAfterItsWorkerHasClosedLeavesTheTimerToTheNext() {
        scheduleNow(A);
        timeOut(3, timer -> Outcome.DONE).close();
        assertThat(worker().runDue(this::succeed)).as("beside the first run").isZero();
        release.release();
        until(() -> worker().runDue(this::succeed) == 1);
        assertThat(contents("results")).isEmpty();
    }

    @Test
    void writesThatACancellationDropsAreLoggedAndCounted() {
        scheduleNow(A);
        scheduleNow(B);
        Worker worker = worker();
        try (LogLines log = new LogLines()) {
            worker.runDue(timer -> {
                timers.cancel(timer);
                return timer.identity().equals(A) ? withResult(Outcome.DONE, timer) : Outcome.DONE;
            });
            assertThat(log.lines).singleElement().asString().contains("WARNING", "acme", "writes are left out");
        }
        assertThat(contents("results")).isEmpty();
        assertThat(List.of(worker.superseded(), worker.done())).containsExactly(2L, 0L);
    }
}
