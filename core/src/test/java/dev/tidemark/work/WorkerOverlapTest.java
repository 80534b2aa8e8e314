package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Range;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** A worker keeps its promises while something else is under way: an earlier worker's handler, a redrive or a listener. */
class WorkerOverlapTest extends WorkerTestBase {
    private final Semaphore release = new Semaphore(0);

    @Test
    void aHandlerThatOutlivesItsWorkerCountsAgainstTheCapAndItsLostOutcomeIsLogged() {
        scheduleNow(A);
        Worker first = worker().start(timer -> {
            ran.add(timer);
            release.acquireUninterruptibly();
            return Outcome.DONE;
        });
        until(() -> ran.size() == 1);
        first.close(Duration.ZERO);
        until(() -> !first.isRunning());
        scheduleNow(Key.of("acme", 2));
        scheduleNow(B);

        Worker capped = worker().withFairness(1).withMaxRunningPerTenant(1);
        assertThat(capped.runDue(this::succeed)).as("only the other tenant's").isOne();
        try (LogLines log = new LogLines();
                Worker second = capped.start(this::succeed)) {
            release.release();
            until(() -> second.done() == 3 && !log.lines.isEmpty());
            assertThat(log.lines).singleElement().asString().contains("DONE", "after its worker had stopped");
        }
    }

    @Test
    void strictOrderHoldsThroughARedriveOfManyCommits() {
        store.write(tx -> numbers(0, 5000).forEach(n -> timers.schedule(tx, Key.of("acme", -n), EPOCH, EMPTY)));
        timers.fire(EPOCH, 5000, timer -> Outcome.dead("The broker is down"));

        try (Worker worker = worker().withStrictOrder().start(this::succeed)) {
            assertThat(timers.redrive(Range.all())).isEqualTo(5000);
            until(() -> worker.done() >= 3);
        }

        assertThat(ran.stream().map(timer -> timer.identity().getLong(1))).startsWith(0L, -1L, -2L);
    }

    @Test
    void inStrictOrderATimerThatIsDeferredToThePastHoldsItsTenantBack() {
        clock.advance(Duration.ofDays(1));
        scheduleMany("acme", 2, clock.instant());
        Worker worker = worker().withStrictOrder();

        assertThat(worker.runDue(timer -> Outcome.defer(EPOCH))).isOne();
        worker.runDue(this::succeed);

        assertThat(ran.stream().map(timer -> timer.identity().getLong(1))).containsExactly(0L, 1L);
        assertThat(rows("ready")).as("the header").isOne();
    }

    @Test
    void aSlowListenerKeepsNoPayloadInMemory() {
        Queue<WeakReference<ScheduledTimer>> handled = new ConcurrentLinkedQueue<>();
        scheduleMany("acme", 50, EPOCH);

        try (Worker worker = worker().withListener(ended -> release.acquireUninterruptibly())
                .start(timer -> {
                    handled.add(new WeakReference<>(timer));
                    return Outcome.DONE.with(tx -> timers.cancel(tx, timer.identity()));
                })) {
            until(() -> worker.done() == 50);
            until(() -> {
                System.gc();
                return handled.stream().allMatch(timer -> timer.refersTo(null));
            });
            release.release(50);
        }
    }

    @Test
    void stopDoesNotWaitForAStartThatWaitsForTheCallersTransaction() throws InterruptedException {
        Worker worker = worker();
        Thread starter = new Thread(() -> worker.start(this::succeed));

        store.write(tx -> {
            starter.start();
            until(() -> starter.getState() == Thread.State.WAITING || starter.getState() == Thread.State.TIMED_WAITING);
            until(CompletableFuture.runAsync(worker::stop)::isDone);
        });

        starter.join();
        until(() -> !worker.isRunning());
    }

    @Test
    void abortOnFindsACauseUnderManyWrappers() {
        scheduleNow(A);

        worker().withRetry(AT_ONCE.abortOn(IOException.class)).runDue(timer -> {
            Exception failure = new IOException();
            for (int layer = 0; layer < 20; layer++) {
                failure = new CompletionException("A layer", failure);
            }
            throw failure;
        });

        assertThat(timers.deadCount()).isOne();
    }
}
