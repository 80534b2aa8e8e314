package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.TestStores;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** A started worker: its handlers, its sleep and its end. */
class WorkerThreadsTest extends WorkerTestBase {
    private final CountDownLatch release = new CountDownLatch(1);

    private Outcome block(ScheduledTimer timer) throws InterruptedException {
        ran.add(timer);
        await(release);
        return Outcome.DONE;
    }

    @Test
    void itRunsAsManyAtOnceAsItMayAndNoMore() {
        scheduleMany("acme", 100, EPOCH);
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        try (Worker worker = worker().withConcurrency(5).start(timer -> {
            most.accumulateAndGet(inside.incrementAndGet(), Math::max);
            block(timer);
            inside.decrementAndGet();
            return Outcome.DONE;
        })) {
            until(() -> ran.size() == 5);
            assertThat(worker.running()).isEqualTo(5);
            assertThat(timers.running()).hasSize(5);
            release.countDown();
            until(() -> worker.done() == 100);
        }
        assertThat(most).hasValue(5);
        assertThat(ran).hasSize(100);
        assertThat(timers.running()).isEmpty();
    }

    @Test
    void aHungHandlerHoldsBackNoOther() {
        scheduleNow(A);
        scheduleMany("bolt", 200, EPOCH);
        try (Worker worker =
                worker().withConcurrency(2).start(timer -> timer.identity().equals(A) ? block(timer) : Outcome.DONE)) {
            until(() -> worker.done() == 200);
            release.countDown();
        }
        assertThat(timers.size()).isZero();
    }

    @Test
    void aTimerThatIsScheduledAgainAndAgainNeverRunsTwiceAtOnceAndItsLastVersionRuns() {
        long firstId = scheduleNow(A).id();
        long lastId = 0;
        try (Worker worker = worker().start(timer -> timer.identity().equals(A) ? block(timer) : Outcome.DONE)) {
            until(() -> ran.size() == 1);
            for (int i = 1; i <= 6; i++) {
                lastId = timers.schedule(A, EPOCH.minusSeconds(i % 3), EMPTY).id();
                scheduleNow(B); // It is behind A, so the worker has passed A over once this is done.
                int count = i;
                until(() -> worker.done() == count);
                assertThat(worker.running()).isOne();
            }
            release.countDown();
            until(() -> worker.backlog() == 0);
        }
        assertThat(ran).map(ScheduledTimer::id).containsExactly(firstId, lastId);
    }

    @Test
    void aTimeoutInterruptsAndCountsAsAFailure() {
        scheduleNow(A);
        try (Worker worker =
                worker().withTimeout(ofMillis(20)).withRetry(AT_ONCE.atMost(2)).start(this::block)) {
            until(() -> worker.dead() == 1);
        }
        ScheduledTimer letter = timers.deadLetters(Range.all(), 1).timers().get(0);
        assertThat(letter.attempt()).isEqualTo(2);
        assertThat(letter.lastError().orElseThrow()).contains("TimeoutException", "PT0.02S");
    }

    @Test
    void aHandlerThatIgnoresItsTimeoutLosesItsPlaceButIsNotRunBesideItself() {
        Semaphore deaf = new Semaphore(0);
        scheduleNow(A);
        try (Worker worker = worker().withConcurrency(1)
                .withTimeout(ofMillis(1))
                .withRetry(AT_ONCE)
                .start(timer -> {
                    ran.add(timer);
                    if (timer.identity().equals(A) && timer.attempt() == 1) {
                        deaf.acquireUninterruptibly();
                        throw new IOException("too late");
                    }
                    return Outcome.DONE;
                })) {
            until(() -> ran.size() == 1);
            scheduleNow(B);
            until(() -> worker.done() == 1);
            assertThat(ran).map(ScheduledTimer::identity).containsExactly(A, B);
            deaf.release();
            until(() -> worker.done() == 2);
        }
        assertThat(ran).map(ScheduledTimer::attempt).containsExactly(1, 1, 2);
    }

    @Test
    void anIdleWorkerReadsNothingAndWakesForAnEarlierTimer() {
        timers.schedule(B, EPOCH.plus(ofHours(1)), EMPTY);
        try (Worker worker = worker().start(this::succeed)) {
            awaitTwoLooksAtTheClock();
            timers.schedule(A, EPOCH.plusMillis(1), EMPTY);
            awaitTwoLooksAtTheClock();
            assertThat(timers.get(A).map(ScheduledTimer::attempt)).contains(1);
            assertThat(ran).isEmpty();
            clock.advance(ofMillis(1));
            until(() -> worker.done() == 1);
            until(() -> TestStores.pagesReadBy(store, this::awaitTwoLooksAtTheClock) == 0);
        }
        assertThat(ran).map(ScheduledTimer::identity).containsExactly(A);
    }

    /** Between them, the worker has been through all that it does when it wakes. */
    private void awaitTwoLooksAtTheClock() {
        long before = clock.readings();
        until(() -> clock.readings() >= before + 2);
    }

    @Test
    void theClockMayJumpEitherWay() {
        timers.schedule(A, EPOCH.plus(ofHours(5)), EMPTY);
        try (Worker worker = worker().start(this::succeed)) {
            scheduleNow(B);
            until(() -> worker.done() == 1);
            clock.set(EPOCH.minus(ofHours(5)));
            timers.schedule(Key.of("not yet", 0), EPOCH, EMPTY);
            scheduleNow(B);
            until(() -> worker.done() == 2);
            assertThat(timers.size()).isEqualTo(2);
            clock.set(EPOCH.plus(ofHours(5)));
            until(() -> worker.done() == 4);
        }
    }

    @Test
    void closeTakesNoMoreAndWaitsForWhatIsRunning() {
        scheduleMany("acme", 10, EPOCH);
        Worker worker = worker().withConcurrency(3).start(this::block);
        until(() -> ran.size() == 3);
        Thread closer = new Thread(worker::close);
        closer.start();
        until(() -> closer.getState() == Thread.State.TIMED_WAITING);
        release.countDown();
        until(() -> !closer.isAlive());
        assertThat(List.of(worker.done(), timers.size())).containsExactly(3L, 7L);
        assertThat(worker.isRunning()).isFalse();
        assertThat(worker.failure()).isEmpty();
    }

    @Test
    void aCloseThatCannotWaitChargesNoFailure() {
        scheduleNow(A);
        Worker worker = worker().withRetry(AT_ONCE.atMost(1)).start(this::block);
        until(() -> ran.size() == 1);
        assertThat(worker.close(Duration.ZERO)).isFalse();
        until(() -> worker().runDue(this::succeed) == 1); // Once the first handler has seen its interrupt.
        assertThat(ran).map(ScheduledTimer::attempt).containsExactly(1, 2);
    }

    @Test
    void aHandlerMayCloseItsOwnWorker() {
        CompletableFuture<Worker> self = new CompletableFuture<>();
        self.complete(worker().start(timer -> {
            self.get().close();
            return Outcome.DONE;
        }));
        scheduleNow(A);
        until(() -> !self.join().isRunning());
        assertThat(timers.size()).isZero();
    }

    @Test
    void aFencedWorkerStopsAndSaysSoAndItsSuccessorRunsWhatWasLeft() {
        scheduleMany("acme", 10, EPOCH);
        try (Worker worker = worker().withConcurrency(2).start(this::block)) {
            until(() -> ran.size() == 2);
            takeOver();
            until(() -> !worker.isRunning());
            assertThat(worker.failure()).containsInstanceOf(FencedException.class);
        }
        assertThat(ran).hasSize(2);
        assertThat(worker().runDue(this::succeed)).isEqualTo(10);
    }

    @Test
    void aWorkerStopsWhenItsStoreClosesOrItsQueueIsDropped() {
        try (Worker worker = worker().start(this::succeed)) {
            restart();
            until(() -> worker.failure().isPresent());
        }
        try (Worker worker = worker().start(this::succeed)) {
            timers.drop();
            until(() -> worker.failure().isPresent());
        }
        assertThat(store.indexNames()).isEmpty();
    }

    @Test
    void aQueueHasOneWorkerAtATime() {
        try (Worker first = worker().start(this::succeed)) {
            assertThatThrownBy(() -> worker().start(this::succeed)).hasMessageContaining("has a worker");
            assertThatThrownBy(() -> worker().runDue(this::succeed)).hasMessageContaining("has a worker");
            assertThatThrownBy(() -> first.start(this::succeed)).hasMessageContaining("only once");
            assertThatThrownBy(() -> first.withConcurrency(2)).hasMessageContaining("before start");
        }
        assertThat(worker().runDue(this::succeed)).isZero();
    }

    @Test
    void aGivenExecutorRunsTheHandlersAndMayBeBusy() {
        ExecutorService pool = Executors.newFixedThreadPool(2, task -> new Thread(task, "given"));
        AtomicInteger offers = new AtomicInteger();
        scheduleMany("acme", 20, EPOCH);
        try (Worker worker = worker().withRetry(AT_ONCE.atMost(1))
                .withExecutor(task -> {
                    if (offers.incrementAndGet() == 3) {
                        throw new RejectedExecutionException("busy");
                    }
                    pool.execute(task);
                })
                .start(timer -> Thread.currentThread().getName().equals("given") ? Outcome.DONE : fail(timer))) {
            until(() -> worker.done() + worker.dead() == 20);
        } finally {
            pool.shutdown();
        }
        assertThat(timers.deadCount()).isZero();
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aThousandVirtualThreadsRunAtOnce() throws ReflectiveOperationException {
        Executor virtual = (Executor)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        scheduleMany("acme", 1000, EPOCH);
        try (Worker worker =
                worker().withConcurrency(1000).withExecutor(virtual).start(this::block)) {
            until(() -> ran.size() == 1000);
            release.countDown();
            until(() -> worker.done() == 1000);
        }
    }

    @Test
    void aTimerCancelledWhileItWaitsInTheExecutorDoesNotRun() {
        CompletableFuture<Runnable> waiting = new CompletableFuture<>();
        scheduleNow(A);
        try (Worker worker = worker().withExecutor(waiting::complete).start(this::succeed)) {
            Runnable task = waiting.join();
            timers.cancel(A);
            task.run();
            until(() -> worker.running() == 0);
        }
        assertThat(ran).isEmpty();
    }
}
