package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job costs under a backlog. {@code -Dtimers=1000000} runs the full size. */
class WorkerScaleTest {
    @TempDir
    Path dir;

    private record Cost(double syncs, double pagesRead, double seconds) {}

    /** Runs timers that are all due at one instant, on 16 handlers. */
    private static Cost costPerJob(Path dir, Options options, long count, Handler<ScheduledTimer> handler) {
        try (Store store = Store.open(dir, options)) {
            TimerQueue timers = TimerQueue.open(store, "q", Column.int64("n"));
            store.write(
                    tx -> LongStream.range(0, count).forEach(n -> timers.schedule(tx, Key.of(n), EPOCH, new byte[32])));
            Stats before = store.stats();
            long startNanos = System.nanoTime();
            try (Worker worker = Worker.on(timers).withConcurrency(16).start(handler)) {
                while (worker.done() < count) {
                    assertThat(worker.failure()).isEmpty();
                    LockSupport.parkNanos(5_000_000);
                }
            }
            Stats after = store.stats();
            return new Cost(
                    (double) (after.syncs() - before.syncs()) / count,
                    (double) (after.pagesRead() - before.pagesRead()) / count,
                    (System.nanoTime() - startNanos) / 1e9 / count);
        }
    }

    @Test
    void fiveJobsOrMoreShareASyncWhetherOrNotTheyEndTogether() {
        Cost instant = costPerJob(dir.resolve("instant"), Options.defaults(), 3000, timer -> Outcome.DONE);
        Cost uneven = costPerJob(dir.resolve("uneven"), Options.defaults(), 3000, timer -> {
            LockSupport.parkNanos(timer.id() * 7919 % 3_000_000);
            return Outcome.DONE;
        });
        System.out.printf("Jobs per sync, instant and uneven: %.1f, %.1f%n", 1 / instant.syncs(), 1 / uneven.syncs());
        assertThat(List.of(instant.syncs(), uneven.syncs())).allMatch(syncs -> syncs > 0 && syncs <= 0.2);
    }

    @Test
    void tenTimesTheTimersFitASmallHeapAndCostAboutTheSameEach() {
        System.out.println(ChildJvm.run(List.of("-Xmx64m"), SmallHeap.class, dir, Long.getLong("timers", 100_000)));
    }

    static final class SmallHeap {
        public static void main(String[] arguments) {
            Path dir = Path.of(arguments[0]);
            long count = Long.parseLong(arguments[1]);
            Cost large = costPerJob(dir.resolve("large"), TestStores.BUFFERED, count, timer -> Outcome.DONE);
            Cost small = costPerJob(dir.resolve("small"), TestStores.BUFFERED, count / 10, timer -> Outcome.DONE);
            System.out.println("A job among " + count + " and a tenth as many: " + large + ", " + small);
            assertThat(large.pagesRead()).isLessThan(1.5 * small.pagesRead());
        }
    }
}
