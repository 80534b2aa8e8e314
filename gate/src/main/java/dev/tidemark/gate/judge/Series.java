package dev.tidemark.gate.judge;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.jmh.Metric;
import dev.tidemark.gate.jmh.ScoreUnit;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One quantity of one benchmark, with a sample per fork on each side, on a scale where higher is worse. Times are
 * logarithms of nanoseconds per operation, so that a difference is a ratio. Counts stay as they are, as they can be 0.
 *
 * @param metric the name of a count or of a group's member, or {@link #TIME}
 * @param timeUnit what a time is shown in; null for a count
 * @param floor the growth of a count that is too small to matter
 * @param allowance the growth of a count that a slower run explains
 */
public record Series(
        BenchmarkId id,
        String metric,
        String unit,
        @Nullable ScoreUnit timeUnit,
        double floor,
        double allowance,
        Samples base,
        Samples next) {
    public static final String TIME = "time";

    /** The benchmark's time, and then that of each member if it is a group. Either side may be empty. */
    public static List<Series> times(BenchmarkId id, List<JmhResult> base, List<JmhResult> next) {
        List<Series> times = new ArrayList<>(List.of(ofTime(id, base, next)));
        Stream.concat(base.stream().limit(1), next.stream().limit(1))
                .flatMap(result -> Members.of(result).stream())
                .distinct()
                .forEach(name -> times.add(of(id, name, base, next, result -> result.secondary(name))));
        return times;
    }

    static Series ofTime(BenchmarkId id, List<JmhResult> base, List<JmhResult> next) {
        return of(id, TIME, base, next, result -> Optional.of(result.primary()));
    }

    private static Series of(
            BenchmarkId id,
            String name,
            List<JmhResult> base,
            List<JmhResult> next,
            Function<JmhResult, Optional<Metric>> metric) {
        ScoreUnit unit = (next.isEmpty() ? base : next).get(0).unit();
        return new Series(id, name, unit.label(), unit, 0, 0, logNanos(base, metric), logNanos(next, metric));
    }

    private static Samples logNanos(List<JmhResult> results, Function<JmhResult, Optional<Metric>> metric) {
        return new Samples(results.stream()
                .flatMapToDouble(result -> Arrays.stream(
                                metric.apply(result).map(Metric::forkMeans).orElseGet(() -> new double[0]))
                        .map(result.unit()::toNanosPerOp)
                        .map(Math::log)));
    }

    /** Whether both sides have it. */
    public boolean isComparable() {
        return base.size() > 0 && next.size() > 0;
    }

    public boolean isTime() {
        return timeUnit != null;
    }

    /** What the patterns in options are matched against. */
    public String label() {
        return label(id, metric);
    }

    public static String label(BenchmarkId id, String metric) {
        return metric.equals(TIME) ? id.toString() : id + " " + metric;
    }

    public double difference() {
        return next.mean() - base.mean();
    }

    /** The difference as the logarithm of a ratio, by which times and counts sort together. */
    double severity() {
        double logRatio = isTime() ? difference() : Math.log((next.mean() + floor) / (base.mean() + floor));
        return Double.isNaN(logRatio) ? 0 : logRatio;
    }

    /** The largest difference that passes, for a threshold such as 0.1. */
    public double limit(double threshold) {
        return isTime() ? Math.log1p(threshold) : Math.max(floor, threshold * base.mean()) + allowance;
    }

    /** A side's score in {@link #unit}: the geometric mean of its forks for a time, the plain mean for a count. */
    public double score(Samples side) {
        return timeUnit == null ? side.mean() : timeUnit.fromNanosPerOp(Math.exp(side.mean()));
    }

    /** A difference in {@link #changeUnit}. */
    public double asChange(double difference) {
        return isTime() ? 100 * Math.expm1(difference) : difference;
    }

    public String changeUnit() {
        return isTime() ? "%" : unit;
    }
}
