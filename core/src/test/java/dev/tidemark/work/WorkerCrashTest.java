package dev.tidemark.work;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TidemarkException;
import dev.tidemark.sim.SimulatedDisk;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Power cuts and kills at random steps of the disk, against a {@link WorkerLedger}. */
@Timeout(120)
class WorkerCrashTest {
    private final ManualClock clock = new ManualClock();
    private final WorkerLedger ledger = new WorkerLedger();
    private TimerQueue timers;
    private long next;

    private Outcome handle(ScheduledTimer timer) throws Exception {
        ledger.began(timer.identity().getLong(0), timer.attempt());
        return WorkerLedger.handle(timer);
    }

    private Worker worker(long seed) {
        Worker worker = Worker.on(timers)
                .withClock(clock)
                .withRetry(Retry.fixed(Duration.ZERO).atMost(8));
        return seed % 2 == 0 ? worker : worker.withFairness(1);
    }

    private void schedule(int count) {
        long first = next;
        next += count;
        timers.owner()
                .write(tx -> LongStream.range(first, next)
                        .forEach(n -> timers.schedule(tx, Key.of(n), clock.instant(), new byte[0])));
        LongStream.range(first, next).forEach(ledger::scheduled);
    }

    private void finishAndCheck(Store store, long seed) {
        while (timers.size() > 0) {
            assertThat(worker(seed).runDue(this::handle)).isPositive();
        }
        ledger.check(store);
        assertThat(store.index("tidemark.timers.running/q").count(Range.all().after(Key.of(0))))
                .isZero();
        store.verify();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.tidemark.work.CrashingStore#seeds")
    void oneThreadLosesNoTimerDoublesNoEffectAndCountsEveryAttempt(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        CrashingStore world = new CrashingStore(seed, Options.defaults());
        Runnable takeOver = () -> timers = WorkerLedger.open(world.store());
        takeOver.run();
        for (int step = 0; step < 80; step++) {
            clock.advance(ofSeconds(1));
            world.attempt(() -> schedule(random.nextInt(5)), takeOver);
            world.attempt(() -> worker(seed).runDue(this::handle), takeOver);
            ledger.check(world.store());
        }
        assertThat(world.crashes()).isPositive();
        finishAndCheck(world.store(), seed);
    }

    /** The seed fixes the disk's luck, and not the order of the threads. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.tidemark.work.CrashingStore#seeds")
    void norDoSixteen(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SimulatedDisk disk = new SimulatedDisk(seed);
        int crashes = 0;
        for (int life = 0; life < 8; life++) {
            Store store = disk.openStore();
            timers = WorkerLedger.open(store);
            ledger.check(store);
            schedule(150);
            disk.stopAfter(random.nextInt(30));
            try (Worker worker = worker(seed).withConcurrency(16).start(this::handle)) {
                WorkerTestBase.until(() -> !worker.isRunning() || worker.backlog() == 0);
                crashes += worker.failure().isPresent() ? 1 : 0;
            } catch (TidemarkException stopped) {
                crashes++;
            }
            disk = random.nextBoolean() ? disk.afterPowerCut() : disk.afterKill();
        }
        assertThat(crashes).isPositive();
        Store store = disk.openStore();
        timers = WorkerLedger.open(store);
        finishAndCheck(store, seed);
    }
}
