package dev.tidemark.gate.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** Each fork takes one second of a simulated clock. Suite number N is drawn from seed N. */
class BudgetTest {
    private static final int SUITES = Integer.getInteger("gate.suites", 200);

    private final Map<String, Rules> rules = new HashMap<>();
    private long forks;

    @Test
    void theTimeGoesWhereTheVerdictIsOpen() {
        Outcome outcome = run(
                List.of("a.B.steady", "a.B.doubled", "a.B.noisy"),
                method -> 100,
                method -> method.equals("a.B.noisy")
                        ? (forks % 2 == 0 ? 125 : 80)
                        : method.equals("a.B.doubled") ? 200 : 100,
                "3%",
                100);
        assertThat(forks).isEqualTo(100);
        assertThat(outcome.findings())
                .map(finding -> finding.series().id().name() + " "
                        + finding.series().next().size())
                .containsExactlyInAnyOrder("a.B.doubled 4", "a.B.steady 4", "a.B.noisy 42");
        assertThat(outcome.findings().get(0).verdict()).isEqualTo(Verdict.REGRESSION);
        assertThat(outcome.notes().get(0))
                .matches("Spent 1m40s of 1m40s and settled 2 of 3 .* one of \\+\\d\\d\\.\\d% or more would .*");
    }

    @Test
    void aSettledSuiteEndsEarly() {
        Outcome outcome = run(methods(2), method -> 100, method -> 100, "3%", 600);
        assertThat(outcome.exitCode()).isZero();
        assertThat(forks).isEqualTo(16);
    }

    @Test
    void aBudgetTooSmallToTestAnythingNeverPasses() {
        assertThat(run(methods(2), method -> 100, method -> 100, "3%", 8).exitCode())
                .isEqualTo(3);
        assertThatThrownBy(() -> run(methods(9), method -> 100, method -> 100, "3%", 8))
                .hasMessageContaining("when 5 of 9 methods had run once");
    }

    @Test
    void aBenchmarkThatThrowsLateIsMissing() {
        Outcome outcome =
                run(methods(1), method -> 100, method -> forks > 20 ? Double.NaN : 80 + 15 * (forks % 4), "3%", 99);
        assertThat(outcome.summary()).isEqualTo("FAIL: 1 missing");
    }

    /** With a threshold of 0, nothing but the spending of the rate stands between noise and an alarm. */
    @Test
    void repeatedLooksKeepTheFalseAlarmRate() {
        double allowed = 0.01 + Math.sqrt(0.01 / SUITES);
        assertThat(failedShare(1, 1, "0%", 120)).isLessThanOrEqualTo(allowed);
        assertThat(failedShare(5, 1, "0%", 120)).isLessThanOrEqualTo(allowed);
    }

    @Test
    void aBudgetFindsASmallSlowdownAndPassesNone() {
        assertThat(failedShare(5, 1.05, "3%", 200)).isGreaterThanOrEqualTo(0.8);
        assertThat(failedShare(5, 1, "3%", 200)).isLessThanOrEqualTo(0.01);
    }

    @ParameterizedTest
    @ValueSource(strings = {"10", "0s", "-5m", "ten", "999999999999h", ""})
    void aTimeThatCouldMeanAnythingIsRefused(String text) {
        assertThatThrownBy(() -> Budget.start(text)).hasMessageContaining("such as 90s, 10m or 1h30m");
    }

    private double failedShare(int benchmarks, double slowdown, String threshold, int seconds) {
        int[] byExitCode = new int[4];
        for (int seed = 0; seed < SUITES; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            ToDoubleFunction<String> base = method -> random.nextGaussian(100, 3);
            ToDoubleFunction<String> next =
                    method -> base.applyAsDouble(method) * (method.endsWith("b0") ? slowdown : 1);
            byExitCode[run(methods(benchmarks), base, next, threshold, seconds).exitCode()]++;
        }
        if (System.getProperty("gate.suites") != null) {
            System.out.printf(
                    "budget of %d forks, %d benchmarks, one x%s, threshold %s, seeds 0 to %d: %d pass, %d fail, %d inconclusive%n",
                    seconds, benchmarks, slowdown, threshold, SUITES - 1, byExitCode[0], byExitCode[1], byExitCode[3]);
        }
        return (double) byExitCode[1] / SUITES;
    }

    private static List<String> methods(int count) {
        return IntStream.range(0, count).mapToObj(i -> "a.B.b" + i).toList();
    }

    private Outcome run(
            List<String> methods,
            ToDoubleFunction<String> base,
            ToDoubleFunction<String> next,
            String threshold,
            int seconds) {
        forks = 0;
        Rules chosen =
                rules.computeIfAbsent(threshold, text -> CommandLine.populateCommand(new Rules(), "--threshold", text));
        Pairs pairs = new Pairs(timed(methods, base), timed(methods, next), message -> {});
        return new BudgetedRun(pairs, chosen, 4, new Budget(Duration.ofSeconds(seconds), () -> forks * 1_000_000_000))
                .run();
    }

    private Build timed(List<String> methods, ToDoubleFunction<String> nanos) {
        return new Simulated("build", methods, method -> {
            forks++;
            return nanos.applyAsDouble(method);
        });
    }
}
