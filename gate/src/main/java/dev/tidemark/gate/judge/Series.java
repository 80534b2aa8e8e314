package dev.tidemark.gate.judge;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.jmh.ScoreUnit;
import dev.tidemark.gate.stats.Samples;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * One quantity of one benchmark, with a sample per fork on each side, on a scale where higher is worse. Times are
 * logarithms of nanoseconds per operation, so that a difference is a ratio. Counts stay as they are, as they can be 0.
 *
 * @param metric the name of the count, or {@link #TIME}
 * @param timeUnit what a time is shown in; null for a count
 * @param floor the growth of a count that is too small to matter
 */
public record Series(
        BenchmarkId id,
        String metric,
        String unit,
        @Nullable ScoreUnit timeUnit,
        double floor,
        Samples base,
        Samples next) {
    public static final String TIME = "time";

    /** Either side may be empty. */
    public static Series ofTime(BenchmarkId id, List<JmhResult> base, List<JmhResult> next) {
        ScoreUnit unit = (next.isEmpty() ? base : next).get(0).unit();
        return new Series(id, TIME, unit.label(), unit, 0, logNanos(base), logNanos(next));
    }

    private static Samples logNanos(List<JmhResult> results) {
        return new Samples(results.stream().flatMapToDouble(Series::logNanos));
    }

    private static DoubleStream logNanos(JmhResult result) {
        return Arrays.stream(result.primary().forkMeans())
                .map(result.unit()::toNanosPerOp)
                .map(Math::log);
    }

    public boolean isTime() {
        return timeUnit != null;
    }

    /** What the patterns in options are matched against. */
    public String label() {
        return isTime() ? id.toString() : id + " " + metric;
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
        return isTime() ? Math.log1p(threshold) : Math.max(floor, threshold * base.mean());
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
