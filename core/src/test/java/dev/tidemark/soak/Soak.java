package dev.tidemark.soak;

import dev.tidemark.crash.CrashRun;
import dev.tidemark.crash.KillRun;
import dev.tidemark.damage.DamageRun;
import dev.tidemark.linear.ConcurrentRun;
import dev.tidemark.model.HistoryRun;
import dev.tidemark.races.RaceRun;
import dev.tidemark.table.TableRun;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The seeded runs at length, on every core. Its name keeps it out of an ordinary build.
 *
 * <pre>
 * mvn -q -Dquick -pl core -am test -Dtest=Soak -Dsoak.crashes=200000 -Dsoak.kills=500 -Dsoak.damaged=10000 -Dsoak.seed=1
 * </pre>
 */
class Soak {
    private static final int KILLS_PER_STORE = 25;
    private static final long SEED = Long.getLong("soak.seed", new SecureRandom().nextLong(1L << 48));

    @Test
    void simulatedCrashesLoseNothing() {
        repeat("simulated crashes", Long.getLong("soak.crashes", 200_000), CrashRun::run);
    }

    @Test
    void killsLoseNothing() {
        AtomicLong commits = new AtomicLong();
        AtomicLong images = new AtomicLong();
        repeat("kills", Long.getLong("soak.kills", 500), seed -> {
            KillRun.Totals totals = KillRun.run(seed, KILLS_PER_STORE);
            commits.addAndGet(totals.commits());
            images.addAndGet(totals.images());
            return KILLS_PER_STORE;
        });
        System.out.println("  acknowledged commits: " + commits + ", kills that left an image: " + images);
    }

    @Test
    void damageGivesNoWrongRow() {
        Map<DamageRun.Outcome, Integer> totals = new ConcurrentSkipListMap<>();
        repeat("damaged files", Long.getLong("soak.damaged", 10_000), seed -> {
            List<DamageRun.Outcome> outcomes = DamageRun.run(seed);
            outcomes.forEach(outcome -> totals.merge(outcome, 1, Integer::sum));
            return outcomes.size();
        });
        System.out.println("  outcomes: " + totals);
    }

    @Test
    void aStoreAlwaysEqualsItsModel() {
        repeat("model histories", Long.getLong("soak.histories", 300), seed -> {
            HistoryRun.run(seed);
            return 1;
        });
    }

    @Test
    void concurrentHistoriesAreLinearizable() {
        repeat("concurrent histories", Long.getLong("soak.races", 12_000), ConcurrentRun::run);
    }

    @Test
    void workflowsEqualTheirModelsWhateverLandsInsideAHandler() {
        repeat("workflow histories", Long.getLong("soak.workflows", 10_000), RaceRun::runAll);
    }

    @Test
    void everyIndexEqualsASortOfItsTable() {
        repeat("table histories", Long.getLong("soak.tables", 1_000), TableRun::run);
    }

    /** Gives {@code run} one seed after another until the counts that it returns reach {@code wanted}. */
    private static void repeat(String what, long wanted, LongUnaryOperator run) {
        long startNanos = System.nanoTime();
        AtomicLong nextSeed = new AtomicLong(SEED);
        AtomicLong done = new AtomicLong();
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(worker -> {
                    while (done.get() < wanted) {
                        done.addAndGet(run.applyAsLong(nextSeed.getAndIncrement()));
                    }
                });
        System.out.printf(
                "%,d %s passed, seeds %d to %d, in %d s%n",
                done.get(), what, SEED, nextSeed.get() - 1, (System.nanoTime() - startNanos) / 1_000_000_000);
    }
}
