package dev.tidemark.gate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Verdict;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Histories of 50 benchmarks, judged after every run. History number N is drawn from seed N. */
class DriftRatesTest {
    private static final int HISTORIES = Integer.getInteger("gate.histories", 5);
    private static final int FIRST_SEED = Integer.getInteger("gate.firstSeed", 0);
    private static final int BENCHMARKS = 50;

    private static final String TIME = "2027-01-01T00:00:00Z";

    /** The fewest that a suspect gets: four to screen it, and six fresh ones. */
    private static final int CONFIRMING_PAIRS = 10;

    /** Eleven rises of 2% make 24.3%. */
    private static final int RISES = 11;

    /** @param shared the part of the noise between runs that hits every benchmark alike */
    private record Machine(boolean paired, int forks, double forkNoise, double runNoise, double shared) {}

    @ParameterizedTest
    @CsvSource({
        "false, 5, 0.05, 0, 0, 0.01",
        "false, 1, 0, 0.05, 0, 0.01",
        "false, 5, 0.05, 0, 0.02, 0.02",
        "true, 4, 0.05, 0, 0, 0.01"
    })
    void unchangedHistoriesHardlyEverFail(
            boolean paired, int forks, double forkNoise, double runNoise, double shared, double share) {
        Machine machine = new Machine(paired, forks, forkNoise, runNoise, shared);
        assertThat(failedShare(machine, "unchanged", 100, run -> 1)).isLessThan(share);
    }

    @ParameterizedTest
    @CsvSource({
        "false, 5, 0.05, 0, 0, 1, 0.95",
        "false, 5, 0.05, 0, 0, 20, 0.99",
        "false, 1, 0, 0.05, 0, 20, 0.85",
        "true, 4, 0.05, 0, 0, 1, 0.95",
        "true, 4, 0.05, 0, 0, 20, 0.99"
    })
    void aDriftOfTwoPercentARunFailsBeforeItReachesAQuarter(
            boolean paired, int forks, double forkNoise, double runNoise, double shared, int steady, double share) {
        Machine machine = new Machine(paired, forks, forkNoise, runNoise, shared);
        IntToDoubleFunction drift = run -> Math.pow(1.02, Math.max(0, run - steady));
        assertThat(failedShare(machine, "drift after run " + steady, steady + RISES, drift))
                .isGreaterThanOrEqualTo(share);
    }

    private static double failedShare(Machine machine, String title, int runs, IntToDoubleFunction firstBenchmark) {
        long failed = IntStream.range(FIRST_SEED, FIRST_SEED + HISTORIES)
                .filter(seed -> fails(machine, runs, firstBenchmark, new SplittableRandom(seed)))
                .count();
        if (System.getProperty("gate.histories") != null) {
            System.out.printf("%s, %s, %d seeds from %d: %d fail%n", machine, title, HISTORIES, FIRST_SEED, failed);
        }
        return (double) failed / HISTORIES;
    }

    private static boolean fails(Machine machine, int runs, IntToDoubleFunction first, SplittableRandom random) {
        History history = new History();
        for (int run = 1; run <= runs; run++) {
            int number = run;
            double mood = random.nextGaussian(0, machine.shared());
            List<Score> scores = IntStream.range(0, BENCHMARKS)
                    .mapToObj(i -> {
                        IntToDoubleFunction cost = i == 0 ? first : any -> 1;
                        double nanos = 100 * Math.exp(random.nextGaussian(mood, machine.runNoise()));
                        List<Double> next = forks(machine, machine.forks(), nanos * cost.applyAsDouble(number), random);
                        List<Double> base = machine.paired()
                                ? forks(machine, machine.forks(), nanos * cost.applyAsDouble(number - 1), random)
                                : List.of();
                        return score("a.B.b" + i, next, base);
                    })
                    .toList();
            String base = machine.paired() ? "build " + (run - 1) : "";
            history.add(new Run(1, TIME, "", "one", false, base, "build " + run, scores));
            List<Drift> drifts = history.drifts();
            if (drifted(drifts)) {
                return true;
            }
            // As --against does, measure what is in doubt against the accepted build.
            List<Score> again = drifts.stream()
                    .filter(drift -> drift.verdict() == Verdict.INCONCLUSIVE)
                    .map(drift -> {
                        double cost = drift.id().name().equals("a.B.b0") ? first.applyAsDouble(number) : 1;
                        double nanos = 100 * Math.exp(mood);
                        return score(
                                drift.id().name(),
                                forks(machine, CONFIRMING_PAIRS, nanos * cost, random),
                                forks(machine, CONFIRMING_PAIRS, nanos, random));
                    })
                    .toList();
            if (!again.isEmpty()) {
                history.add(new Run(1, TIME, "", "one", false, "build 0", "build " + run, again));
                if (drifted(history.drifts())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean drifted(List<Drift> drifts) {
        return drifts.stream().anyMatch(drift -> drift.verdict() == Verdict.DRIFTED);
    }

    private static Score score(String name, List<Double> next, List<Double> base) {
        return new Score(name, "avgt", 1, Map.of(), "time", "17", 0.1, next, base);
    }

    private static List<Double> forks(Machine machine, int count, double nanos, SplittableRandom random) {
        return IntStream.range(0, count)
                .mapToObj(fork -> nanos * Math.exp(random.nextGaussian(0, machine.forkNoise())))
                .toList();
    }
}
