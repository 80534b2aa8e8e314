package dev.tidemark.work;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.TestStores;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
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
        Set<Key> inside = ConcurrentHashMap.newKeySet();
        AtomicInteger overlaps = new AtomicInteger();
        long lastId = 0;
        try (Worker worker = worker().start(timer -> {
            overlaps.addAndGet(inside.add(timer.identity()) ? 0 : 1);
            LockSupport.parkNanos(300_000);
            inside.remove(timer.identity());
            return succeed(timer);
        })) {
            for (long i = 0; ran.size() < 100; i++) {
                lastId = timers.schedule(A, EPOCH.minusSeconds(i % 3), EMPTY).id();
                LockSupport.parkNanos(50_000);
            }
            until(() -> worker.backlog() == 0);
        }
        assertThat(overlaps).hasValue(0);
        assertThat(ran).map(ScheduledTimer::id).contains(lastId).doesNotHaveDuplicates();
    }

    @Test
    void aTimeoutInterruptsAndCountsAsAFailure() {
        scheduleNow(A);
        try (Worker worker =
                worker().withTimeout(ofMillis(20)).withRetry(AT_ONCE.atMost(2)).start(this::block)) {
            until(() -> worker.dead() == 1);
        }
        assertThat(ran).hasSize(2);
        assertThat(timers.deadLetters(Range.all(), 1)
                        .timers()
                        .get(0)
                        .lastError()
                        .orElseThrow())
                .contains("TimeoutException", "PT0.02S");
    }

    @Test
    void aHandlerThatIgnoresItsTimeoutLosesItsPlaceButIsNotRunBesideItself() {
        Semaphore deaf = new Semaphore(0);
        scheduleNow(A);
        try (Worker worker = worker().withConcurrency(1)
                .withTimeout(ofMillis(300))
                .withRetry(AT_ONCE)
                .start(timer -> {
                    ran.add(timer);
                    if (ran.size() == 1) {
                        deaf.acquireUninterruptibly();
                    }
                    return Outcome.DONE;
                })) {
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
        timers.schedule(B, Instant.now().plus(ofHours(1)), EMPTY);
        try (Worker worker = Worker.on(timers).start(this::succeed)) {
            Instant dueAt = Instant.now().plusMillis(30);
            timers.schedule(A, dueAt, EMPTY);
            until(() -> worker.done() == 1);
            assertThat(Instant.now()).isAfterOrEqualTo(dueAt);
            until(() -> TestStores.pagesReadBy(store, () -> sleepUninterruptibly(ofMillis(1100))) == 0);
        }
        assertThat(ran).map(ScheduledTimer::identity).containsExactly(A);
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
        assertThat(worker().runDue(this::succeed)).isOne();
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
