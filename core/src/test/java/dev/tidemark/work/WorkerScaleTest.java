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
import dev.tidemark.work.worker.SteppedWorker;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job costs under a backlog. {@code -Dtimers=1000000} runs the full size. */
class WorkerScaleTest {
    @TempDir
    Path dir;

    private record Cost(double syncs, double pagesRead) {}

    /**
     * Runs timers that are all due at one instant, on 16 handlers. An ending may wait a day for others to share its
     * commit, so no count depends on how the threads are scheduled.
     */
    private static Cost costPerJob(Path dir, Options options, long count, Executor executor) {
        try (Store store = Store.open(dir, options)) {
            TimerQueue timers = TimerQueue.open(store, "q", Column.int64("n"));
            store.write(
                    tx -> LongStream.range(0, count).forEach(n -> timers.schedule(tx, Key.of(n), EPOCH, new byte[32])));
            Stats before = store.stats();
            SteppedWorker.runPatiently(timers.timetable, new ManualClock(), executor, count);
            Stats after = store.stats();
            return new Cost(
                    (double) (after.syncs() - before.syncs()) / count,
                    (double) (after.pagesRead() - before.pagesRead()) / count);
        }
    }

    @Test
    void fiveJobsOrMoreShareASyncWhetherOrNotTheyEndTogether() {
        ExecutorService oneByOne = Executors.newSingleThreadExecutor();
        try {
            Cost together = costPerJob(dir.resolve("together"), Options.defaults(), 1000, Runnable::run);
            Cost apart = costPerJob(
                    dir.resolve("apart"),
                    Options.defaults(),
                    1000,
                    task -> oneByOne.execute(() -> {
                        LockSupport.parkNanos(500_000);
                        task.run();
                    }));
            assertThat(List.of(together.syncs(), apart.syncs())).allMatch(syncs -> syncs > 0 && syncs <= 0.2);
        } finally {
            oneByOne.shutdown();
        }
    }

    @Test
    void tenTimesTheTimersFitASmallHeapAndCostAboutTheSameEach() {
        ChildJvm.run(List.of("-Xmx64m"), SmallHeap.class, dir, Long.getLong("timers", 100_000));
    }

    static final class SmallHeap {
        public static void main(String[] arguments) {
            Path dir = Path.of(arguments[0]);
            long count = Long.parseLong(arguments[1]);
            Cost large = costPerJob(dir.resolve("large"), TestStores.BUFFERED, count, Runnable::run);
            Cost small = costPerJob(dir.resolve("small"), TestStores.BUFFERED, count / 10, Runnable::run);
            assertThat(large.pagesRead()).isLessThan(1.5 * small.pagesRead());
        }
    }
}
