package dev.tidemark.bench.jobs;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class JobRaceTest {
    /** The race itself throws unless the finished jobs are exactly those that have left the database. */
    @Test
    void everySchedulerFinishesWhatItCounts() throws Exception {
        for (Function<Path, Jobs> open : List.<Function<Path, Jobs>>of(
                TidemarkJobs::new, DbSchedulerJobs::onSqlite, DbSchedulerJobs::onHsqldb)) {
            assertThat(JobRace.jobsPerSecond(open, 50, MINUTES.toNanos(1))).isPositive();
        }
    }
}
