package dev.tidemark.work;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.OpenTransaction;
import dev.tidemark.Range;
import dev.tidemark.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that a handler, an executor, a listener, a clock or a recurrence does stops a worker or holds up a writer. */
class WorkerHardinessTest extends WorkerTestBase {
    private final Semaphore release = new Semaphore(0);

    /** Every method that describes it throws. */
    private static final class Unspeakable extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw new AssertionError("No message");
        }

        @Override
        public synchronized Throwable getCause() {
            throw new StackOverflowError();
        }
    }

    @AfterEach
    void releaseAll() {
        release.release(1000);
    }

    /** A's handler waits inside an open transaction, so B's outcome cannot be committed. */
    private Worker startBehindAnOpenTransaction(Worker settings, boolean isDeaf) {
        scheduleNow(A);
        scheduleNow(B);
        Worker worker = settings.start(timer -> {
            if (timer.identity().equals(B)) {
                until(() -> !ran.isEmpty());
                return succeed(timer);
            }
            try (OpenTransaction tx = store.begin()) {
                ran.add(timer);
                if (isDeaf) {
                    release.acquireUninterruptibly();
                } else {
                    release.acquire();
                }
                tx.commit();
            }
            return Outcome.DONE;
        });
        until(() -> ran.size() == 2 && worker.running() <= 1);
        return worker;
    }

    @Test
    void aTimeoutActsWhileTheWorkerWaitsToCommit() {
        try (Worker worker = startBehindAnOpenTransaction(worker().withTimeout(ofMillis(500)), false)) {
            until(() -> worker.done() == 1 && worker.retried() == 1);
        }
        assertThat(timers.get(A).orElseThrow().lastError().orElseThrow()).contains("TimeoutException");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soDoesAClose(boolean isDeaf) {
        Worker worker = startBehindAnOpenTransaction(worker(), isDeaf);

        assertThat(worker.close(Duration.ZERO)).isFalse();

        release.release();
        until(() -> !worker.isRunning());
        assertThat(timers.get(B)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExceptionThatCannotDescribeItselfFailsOnlyItsOwnWork(boolean isFromWrites) {
        Handler<Object> handler = item -> {
            if (!isFromWrites) {
                throw new Unspeakable();
            }
            return Outcome.DONE.with(tx -> {
                throw new Unspeakable();
            });
        };
        scheduleNow(A);
        put("rows", 1);

        assertThat(timers.fire(EPOCH, 9, handler::handle).failures()).hasSize(1);
        assertThat(Drain.open(store, "d", "rows")
                        .tick(Range.all(), 9, handler::handle)
                        .failures())
                .hasSize(1);
        assertThatThrownBy(() -> Backfill.open(store, "b").run(Parents.inIndex("rows"), Slice.all(), handler::handle))
                .isInstanceOf(ParentsFailedException.class);
        try (Worker worker =
                worker().withRetry(AT_ONCE.atMost(2).abortOn(IOException.class)).start(handler::handle)) {
            until(() -> worker.dead() == 1 || !worker.isRunning());
            assertThat(worker.failure()).isEmpty();
        }
        assertThat(timers.deadLetters(Range.all(), 1).timers().get(0).lastError())
                .contains(Unspeakable.class.getName());
    }

    @Test
    void noneOfTheUsersCodeButWritesRunsInATransactionOrOnTheThreadThatCommits() {
        Set<String> calls = ConcurrentHashMap.newKeySet();
        Consumer<String> note = what -> calls.add(what
                + (store.isInTransaction() ? " in a transaction" : "")
                + (Thread.currentThread().getName().equals("tidemark-worker-q") && !what.equals("clock")
                        ? " on the worker's thread"
                        : ""));
        class Noted extends RuntimeException {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                note.accept("getMessage");
                return "Noted";
            }
        }
        timers.repeat(
                A,
                after -> {
                    note.accept("recurrence");
                    return after.plusSeconds(1);
                },
                EMPTY,
                EPOCH.minusSeconds(1));
        InstantSource time = () -> {
            note.accept("clock");
            return EPOCH;
        };
        try (Worker worker = worker().withRetry(AT_ONCE)
                .withClock(time.withZone(ZoneOffset.UTC))
                .withListener(ended -> note.accept("listener"))
                .withExecutor(task -> {
                    note.accept("executor");
                    task.run();
                })
                .start(timer -> timer.attempt() > 1
                        ? Outcome.DONE
                        : Outcome.DONE.with(tx -> {
                            throw new Noted();
                        }))) {
            until(() -> worker.done() == 1 && calls.contains("listener"));
        }
        assertThat(calls).containsOnly("getMessage", "recurrence", "clock", "listener", "executor");
    }

    @ParameterizedTest
    @ValueSource(strings = {"throws", "is shut down", "drops", "blocks", "runs a hung handler inline"})
    void anExecutorThatMisbehavesForAWhileCostsNoAttempt(String how) {
        scheduleMany("acme", 5, EPOCH);
        AtomicInteger offers = new AtomicInteger();
        ExecutorService shutDown = Executors.newSingleThreadExecutor();
        shutDown.shutdown();
        Executor executor = task -> {
            switch (offers.incrementAndGet() == 1 ? how : "") {
                case "throws" -> throw new Unspeakable();
                case "is shut down" -> shutDown.execute(task);
                case "drops" -> {}
                case "blocks" -> release.acquireUninterruptibly();
                default -> task.run();
            }
        };
        try (Worker worker = worker().withExecutor(executor).start(timer -> {
            if (how.startsWith("runs") && timer.identity().getLong(1) == 0) {
                until(() -> ran.size() == 4);
            }
            return succeed(timer);
        })) {
            until(() -> worker.done() == 5 || !worker.isRunning());
        }
        assertThat(ran).map(ScheduledTimer::attempt).containsExactly(1, 1, 1, 1, 1);
    }

    @Test
    void listenersThatThrowOrHangChangeNothing() {
        scheduleMany("acme", 10_100, EPOCH);
        WorkerListener throwing = new WorkerListener() {
            @Override
            public void started(ScheduledTimer timer) {
                throw new Unspeakable();
            }

            @Override
            public void ended(Ended attempt) {
                throw new AssertionError();
            }
        };
        try (LogLines log = new LogLines()) {
            try (Worker worker = worker().withListener(throwing)
                    .withListener(ended -> release.acquireUninterruptibly())
                    .start(timer -> Outcome.DONE)) {
                until(() -> worker.done() == 10_100 && log.lines.size() == 2);
            }
            assertThat(log.lines).anyMatch(line -> line.contains("throws")).anyMatch(line -> line.contains("keep up"));
        }
        release.release(20_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"throws", "gives null", "gives the end of time", "gives its start"})
    void aClockThatMisbehavesForAWhileStopsNoWorker(String how) {
        AtomicInteger badReadings = new AtomicInteger();
        InstantSource time = () -> switch (badReadings.getAndDecrement() > 0 ? how : "") {
            case "throws" -> throw new Unspeakable();
            case "gives null" -> null;
            case "gives the end of time" -> Instant.MAX;
            case "gives its start" -> Instant.MIN;
            default -> EPOCH;
        };
        try (Worker worker = worker().withClock(time.withZone(ZoneOffset.UTC))
                .withRateLimitPerTenant(99, ofSeconds(1))
                .start(timer -> timer.identity().equals(A) ? fail(timer) : Outcome.DONE)) {
            badReadings.set(3);
            scheduleNow(A);
            until(() -> badReadings.get() <= 0 || !worker.isRunning());
            scheduleNow(B);
            until(() -> worker.done() == 1 || !worker.isRunning());
            assertThat(worker.failure()).isEmpty();
        }
    }

    @Test
    void aRecurrenceThatThrowsAnErrorParksOnlyItsTimer() {
        timers.repeat(
                A,
                after -> {
                    assertThat(after).isBefore(EPOCH);
                    return EPOCH;
                },
                EMPTY,
                EPOCH.minusSeconds(1));
        try (Worker worker = worker().start(this::succeed)) {
            until(() -> worker.done() == 1);
        }
        assertThat(timers.nextDue()).contains(Instant.MAX);
    }

    @Test
    void aJobThatTookABackupIsSimplyDueInTheRestoredStore(@TempDir Path backups) {
        scheduleNow(A);
        Path from = dir;
        store.close();
        for (int generation = 0; generation < 3; generation++) {
            Path to = backups.resolve("backup " + generation);
            try (Store restored = Store.open(from)) {
                Worker.on(TimerQueue.takeOver(restored, "q")).runDue(timer -> {
                    restored.backup(to);
                    return succeed(timer);
                });
            }
            from = to;
        }
        openStore();

        assertThat(ran)
                .hasSize(3)
                .allMatch(timer -> timer.attempt() == 1 && timer.lastError().isEmpty());
    }

    @Test
    void closingTheStoreUnderAWorkerIsNoCrash() {
        scheduleNow(A);
        for (int life = 1; life <= 5; life++) {
            Worker worker = worker().withRetry(AT_ONCE.atMost(1)).start(timer -> {
                ran.add(timer);
                release.acquire();
                return Outcome.DONE;
            });
            int lives = life;
            until(() -> ran.size() == lives || timers.deadCount() > 0);
            restart();
            worker.stop();
        }
        assertThat(ran).map(ScheduledTimer::attempt).containsExactly(1, 2, 3, 4, 5);
        assertThat(timers.deadCount()).isZero();
    }
}
