package dev.tidemark.gate.report;

import dev.tidemark.gate.jmh.Metric;
import dev.tidemark.gate.jmh.ScoreUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One figure, in nanoseconds, bytes or operations a second, whatever unit the file used.
 *
 * @param forks one sample for each fork, since the iterations of a fork share its luck
 */
public record Measure(double value, Quantity quantity, List<Double> forks) {
    public static Measure of(Metric metric) {
        Optional<ScoreUnit> timing = ScoreUnit.parse(metric.unit());
        Quantity quantity = timing.map(unit -> unit.isRate() ? Quantity.OPERATIONS : Quantity.TIME)
                .orElse(Set.of("B", "B/op").contains(metric.unit()) ? Quantity.BYTES : Quantity.NUMBER);
        double scale = timing.map(unit -> unit.isRate() ? 1e9 / unit.toNanosPerOp(1) : unit.toNanosPerOp(1))
                .orElse(1.0);
        List<Double> forks =
                Arrays.stream(metric.forkMeans()).mapToObj(mean -> mean * scale).toList();
        return new Measure(metric.score() * scale, quantity, forks);
    }

    /** Whether it can stand in a ratio, or on a logarithmic axis. */
    public boolean isPositive() {
        return value > 0 && Double.isFinite(value);
    }

    /** Whether its forks tell how far it varies. */
    boolean hasSpread() {
        return forks.size() > 1 && forks.stream().allMatch(fork -> fork > 0 && Double.isFinite(fork));
    }

    double lowest() {
        return hasSpread() ? forks.stream().min(Double::compare).orElseThrow() : value;
    }

    double highest() {
        return hasSpread() ? forks.stream().max(Double::compare).orElseThrow() : value;
    }

    public String text() {
        return quantity.format(value);
    }
}
