package dev.tidemark.bench.jobs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.bench.harness.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * Measures jobs that do nothing, so that only the scheduler's cost is left. Each figure follows a warm-up.
 *
 * <pre>
 * java -cp bench/target/benchmarks.jar dev.tidemark.bench.jobs.JobRace tidemark sqlite hsqldb lateness
 * java -Xmx64m -cp bench/target/benchmarks.jar dev.tidemark.bench.jobs.JobRace million
 * </pre>
 */
public final class JobRace {
    private static final int BACKLOG = 100_000;
    private static final long WINDOW_NANOS = SECONDS.toNanos(3);
    private static final int ROUNDS = 3;
    private static final int JOBS_PER_COMMIT = 10_000;
    private static final int WAKINGS = 1000;

    private static final SplittableRandom RANDOM = new SplittableRandom(1);

    private JobRace() {}

    public static void main(String[] figures) throws IOException, InterruptedException {
        for (String figure : figures) {
            switch (figure) {
                case "tidemark" -> backlog("Tidemark", TidemarkJobs::new);
                case "sqlite" -> backlog("db-scheduler on SQLite", DbSchedulerJobs::onSqlite);
                case "hsqldb" -> backlog("db-scheduler on HSQLDB", DbSchedulerJobs::onHsqldb);
                case "lateness" -> lateness();
                case "million" -> million();
                default ->
                    throw new IllegalArgumentException(
                            "Name tidemark, sqlite, hsqldb, lateness or million, not " + figure);
            }
        }
    }

    private static void backlog(String name, Function<Path, Jobs> open) throws IOException, InterruptedException {
        jobsPerSecond(open, BACKLOG, 2 * WINDOW_NANOS);
        DescriptiveStatistics rates = new DescriptiveStatistics();
        for (int round = 0; round < ROUNDS; round++) {
            rates.addValue(jobsPerSecond(open, BACKLOG, WINDOW_NANOS));
        }
        System.out.printf(
                "%s: %,.0f jobs a second (%,.0f to %,.0f)%n",
                name, rates.getPercentile(50), rates.getMin(), rates.getMax());
    }

    private static void million() throws IOException, InterruptedException {
        for (int count : new int[] {BACKLOG, BACKLOG, BACKLOG, 10 * BACKLOG, BACKLOG}) {
            double seconds = count / jobsPerSecond(TidemarkJobs::new, count, Long.MAX_VALUE);
            System.out.printf("%,d jobs due at one instant: %.2f s%n", count, seconds);
        }
    }

    /** Runs a backlog until it or the window ends. */
    static double jobsPerSecond(Function<Path, Jobs> open, int count, long windowNanos)
            throws IOException, InterruptedException {
        try (Scratch folder = new Scratch();
                Jobs jobs = open.apply(folder.path())) {
            Instant dueAt = Instant.now();
            for (int left = count; left > 0; left -= JOBS_PER_COMMIT) {
                jobs.schedule(ids(Math.min(left, JOBS_PER_COMMIT)), dueAt);
            }
            long startNanos = System.nanoTime();
            jobs.start(unused -> {});
            while (jobs.finished() < count && System.nanoTime() - startNanos < windowNanos) {
                Thread.sleep(5);
            }
            double rate = jobs.finished() * 1e9 / (double) (System.nanoTime() - startNanos);
            long stored = jobs.stop();
            if (rate == 0 || stored + jobs.finished() != count) {
                throw new IllegalStateException(
                        "Of " + count + " jobs, " + jobs.finished() + " finished and " + stored + " are left");
            }
            return rate;
        }
    }

    /** From a job's due time to the start of its handler, on a worker that was asleep with nothing to do. */
    private static void lateness() throws IOException, InterruptedException {
        BlockingQueue<Duration> late = new ArrayBlockingQueue<>(1);
        DescriptiveStatistics millis = new DescriptiveStatistics(WAKINGS); // The window lets the warm-up go.
        try (Scratch folder = new Scratch();
                Jobs jobs = new TidemarkJobs(folder.path())) {
            jobs.start(dueAt -> late.add(Duration.between(dueAt, Instant.now())));
            for (int i = 0; i < WAKINGS + WAKINGS / 5; i++) {
                jobs.schedule(ids(1), Instant.now().plusNanos(MILLISECONDS.toNanos(RANDOM.nextInt(5, 15))));
                millis.addValue((double) late.take().toNanos() / 1e6);
            }
        }
        System.out.printf(
                "Lateness of an idle worker: p50 %.2f ms, p99 %.2f ms, worst %.2f ms%n",
                millis.getPercentile(50), millis.getPercentile(99), millis.getMax());
    }

    private static List<UUID> ids(int count) {
        return Stream.generate(() -> new UUID(RANDOM.nextLong(), RANDOM.nextLong()))
                .limit(count)
                .toList();
    }
}
