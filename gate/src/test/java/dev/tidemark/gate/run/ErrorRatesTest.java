package dev.tidemark.gate.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.gate.judge.Comparison;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Rules;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Suites with 5% of noise between forks. Suite number N is drawn from seed N. */
class ErrorRatesTest {
    private static final int SUITES = Integer.getInteger("gate.suites", 400);
    private static final List<String> FIFTY =
            IntStream.range(0, 50).mapToObj(i -> "a.Suite.b" + i).toList();

    @Test
    void atMostOnePercentOfUnchangedSuitesFail() {
        assertThat(failedShare("files, unchanged", 1, (base, next) -> files(base, next, 5)))
                .isLessThanOrEqualTo(0.01);
    }

    @Test
    void oneBenchmarkSlowerByHalfFailsNearlyEverySuite() {
        assertThat(failedShare("files, one 50% slower", 1.5, (base, next) -> files(base, next, 5)))
                .isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void pairedRunsPassAnUnchangedBuild() {
        assertThat(failedShare("paired, unchanged", 1, ErrorRatesTest::paired)).isLessThanOrEqualTo(0.01);
    }

    @Test
    void pairedRunsCatchOneBenchmarkSlowerByAFifth() {
        assertThat(failedShare("paired, one 20% slower", 1.2, ErrorRatesTest::paired))
                .isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void theAdvisedNumberOfForksUsuallySettlesIt() {
        int advised = 0;
        int settled = 0;
        for (int seed = 0; seed < 200; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Simulated base = noisy(FIFTY.subList(0, 1), 1, random);
            Simulated next = noisy(FIFTY.subList(0, 1), 1.2, random);
            int forks = files(base, next, 3).findings().get(0).forksNeeded();
            if (forks > 0) {
                advised++;
                settled += files(base, next, forks).exitCode() == 1 ? 1 : 0;
            }
        }
        assertThat(advised).isGreaterThan(20);
        assertThat(settled).as("of %d, seeds 0 to 199", advised).isGreaterThan(advised * 8 / 10);
    }

    private static Outcome files(Simulated base, Simulated next, int forks) {
        return Comparison.ofFiles(base.suite(forks), next.suite(forks), new Rules());
    }

    private static Outcome paired(Simulated base, Simulated next) {
        return new PairedRun(new Pairs(base, next, message -> {}), new Rules(), PairedRun.DEFAULT_FORKS).run();
    }

    private static double failedShare(String title, double slowdown, BiFunction<Simulated, Simulated, Outcome> gate) {
        int[] byExitCode = new int[4];
        for (int seed = 0; seed < SUITES; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            byExitCode[
                    gate.apply(noisy(FIFTY, 1, random), noisy(FIFTY, slowdown, random))
                            .exitCode()]++;
        }
        if (System.getProperty("gate.suites") != null) {
            System.out.printf(
                    "%s, seeds 0 to %d: %d pass, %d fail, %d inconclusive%n",
                    title, SUITES - 1, byExitCode[0], byExitCode[1], byExitCode[3]);
        }
        return (double) byExitCode[1] / SUITES;
    }

    private static Simulated noisy(List<String> methods, double slowdownOfFirst, SplittableRandom random) {
        return new Simulated(
                "build",
                methods,
                method -> random.nextGaussian(100, 5) * (method.equals(FIFTY.get(0)) ? slowdownOfFirst : 1));
    }
}
