package dev.tidemark.work;

import static dev.tidemark.work.StoreTestBase.EMPTY;
import static dev.tidemark.work.WorkerTestBase.until;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Store;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A worker stops, and says why, when someone else's write has made its store fail. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WorkerFailedStoreTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final Store store = disk.openStore();
    private final Index other = store.index("other", Column.int64("n"));
    private final TimerQueue timers = TimerQueue.open(store, "q", Column.int64("n"));
    private final AtomicInteger runs = new AtomicInteger();

    private void failTheStore() {
        disk.failWhen(step -> step.kind() == Step.Kind.SYNC);
        assertThatThrownBy(() -> other.put(Key.of(1), EMPTY)).isInstanceOf(OutcomeUnknownException.class);
    }

    private void assertAFailureStops(Worker worker) {
        try (LogLines log = new LogLines()) {
            failTheStore();
            until(() -> !worker.isRunning());
            worker.close();
            assertThat(worker.failure().orElseThrow()).hasCause(store.failure().orElseThrow());
            assertThat(log.lines).filteredOn(line -> line.startsWith("SEVERE")).hasSize(1);
            assertThat(log.lines).contains("WARNING The worker of 'q' has stopped, since its store has failed");
        }
    }

    @Test
    void anIdleWorkerStops() {
        timers.schedule(Key.of(1), EPOCH, EMPTY);
        Worker worker = Worker.on(timers).start(timer -> Outcome.DONE);
        until(() -> worker.done() == 1);
        assertAFailureStops(worker);
    }

    @Test
    void aBusyWorkerStopsAndInterruptsItsHandlers() throws InterruptedException {
        CountDownLatch interrupted = new CountDownLatch(1);
        timers.schedule(Key.of(1), EPOCH, EMPTY);
        Worker worker = Worker.on(timers).withConcurrency(1).start(timer -> {
            runs.incrementAndGet();
            until(Thread::interrupted);
            interrupted.countDown();
            return Outcome.KEEP;
        });
        until(() -> runs.get() == 1);
        assertAFailureStops(worker);
        StoreTestBase.await(interrupted);
    }

    @Test
    void noHandlerStartsWhoseOutcomeCouldNotBeRecorded() {
        CompletableFuture<Runnable> waiting = new CompletableFuture<>();
        timers.schedule(Key.of(1), EPOCH, EMPTY);
        try (Worker worker = Worker.on(timers).withExecutor(waiting::complete).start(timer -> {
            runs.incrementAndGet();
            return Outcome.DONE;
        })) {
            Runnable task = waiting.join();
            failTheStore();
            task.run();
            until(() -> !worker.isRunning());
        }
        assertThat(runs).hasValue(0);
    }
}
