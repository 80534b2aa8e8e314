package dev.tidemark.gate.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Verdict;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrendsTest {
    private final History history = new History();

    /** A paired run on a machine that takes {@code baseNanos} for the base today. */
    private Drift pair(String base, String next, double baseNanos, double ratio, boolean accept) {
        List<Double> before = List.of(baseNanos, baseNanos, baseNanos, baseNanos);
        return add(base, next, forks(baseNanos * ratio), before, accept);
    }

    private Drift files(int runs, double nanos) {
        for (int run = 1; run < runs; run++) {
            add("", "", forks(nanos), List.of(), false);
        }
        return add("", "", forks(nanos), List.of(), false);
    }

    private static List<Double> forks(double nanos) {
        return DoubleStream.of(1.01, 1 / 1.01, 1.005, 1 / 1.005)
                .mapToObj(factor -> factor * nanos)
                .toList();
    }

    private Drift add(String base, String next, List<Double> nanos, List<Double> baseNanos, boolean accept) {
        Score score = new Score("a.B.c", "avgt", 1, Map.of(), "time", "17", 0.1, nanos, baseNanos);
        history.add(new Run(1, "2027-01-01T00:00:00Z", next, "one", accept, base, next, List.of(score)));
        return history.drifts().get(0);
    }

    @Test
    void pairedRunsChainByTheirRatiosWhateverTheMachineDoes() {
        assertThat(pair("a", "b", 100, 1, false).verdict()).isEqualTo(Verdict.OK);
        assertThat(pair("b", "c", 900, 1.08, false).verdict()).isEqualTo(Verdict.OK);
        pair("c", "d", 50, 1.08, false);
        Drift drift = pair("unseen", "e", 20, 1.08, false);
        assertThat(drift.verdict()).isEqualTo(Verdict.DRIFTED);
        assertThat(Math.exp(drift.change())).isCloseTo(1.2597, within(1e-4));
        assertThat(drift.beganCommit()).isEqualTo("c");
        assertThat(pair("e", "f", 100, 0.8, false).verdict()).isEqualTo(Verdict.OK);
    }

    @Test
    void aSlowerMachineNeverFailsPairedRuns() {
        for (int run = 0; run < 40; run++) {
            Drift drift = pair(
                    "build " + run, "build " + (run + 1), run < 20 ? 100 : 200, run % 2 == 0 ? 1.01 : 1 / 1.01, false);
            assertThat(drift.verdict()).isNotEqualTo(Verdict.DRIFTED);
        }
    }

    @Test
    void runsAgainstOneBaseDoNotAddUp() {
        for (String build : List.of("b", "c", "d", "d")) {
            Drift drift = pair("a", build, 100, 1.08, false);
            assertThat(Math.exp(drift.change())).isCloseTo(1.08, within(1e-9));
        }
    }

    @Test
    void anAcceptedPairIsTheNewLevelAlsoAgainstItsOldBase() {
        pair("a", "b", 100, 1.5, false);
        assertThat(pair("a", "b", 100, 1.5, true).verdict()).isEqualTo(Verdict.ACCEPTED);
        assertThat(pair("a", "c", 100, 1.5, false).change()).isCloseTo(0, within(1e-9));
        assertThat(pair("c", "d", 100, 1.5, false).verdict()).isEqualTo(Verdict.DRIFTED);
    }

    @Test
    void givingBackAnImprovementIsNoDriftFromTheAcceptedLevel() {
        pair("a", "b", 100, 0.7, false);
        assertThat(pair("b", "c", 100, 1.3, false).verdict()).isEqualTo(Verdict.OK);
        files(5, 100);
        files(20, 70);
        assertThat(files(5, 95).verdict()).isEqualTo(Verdict.OK);
    }

    @Test
    void smallStepsFarApartAddUpAndTheFirstIsNamed() {
        files(10, 100);
        assertThat(files(40, 108).verdict()).isEqualTo(Verdict.OK);
        Drift drift = files(2, 116);
        assertThat(drift.verdict()).isEqualTo(Verdict.DRIFTED);
        assertThat(drift.began()).isEqualTo(11);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 30})
    void aStepFailsAtOnceAndKeepsFailingHoweverShortTheHistory(int before) {
        files(before, 100);
        for (int run = 0; run < 10; run++) {
            assertThat(files(1, 130).began()).isEqualTo(before + 1);
        }
    }

    @Test
    void aRampIsNamedAtItsFoot() {
        files(20, 100);
        for (int run = 1; run < 10; run++) {
            files(1, 100 * Math.pow(1.02, run));
        }
        assertThat(files(1, 100 * Math.pow(1.02, 10)).began()).isEqualTo(21);
    }
}
