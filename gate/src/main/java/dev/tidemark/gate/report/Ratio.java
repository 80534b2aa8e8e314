package dev.tidemark.gate.report;

import java.util.List;
import java.util.Optional;
import org.apache.commons.statistics.descriptive.Variance;
import org.apache.commons.statistics.distribution.TDistribution;

/**
 * One figure divided by another, with a 95% range by Welch's method on the logarithms of their forks.
 *
 * @param margin the range is from {@code value / margin} to {@code value * margin}; NaN if a side has one fork
 */
public record Ratio(double value, double margin) {
    public static final String METHOD = "A ratio's range is its 95% confidence interval, with each fork as one sample."
            + " Where either side ran in one fork there is no range, and a small difference may be noise.";

    /** Empty unless both figures are above zero. */
    public static Optional<Ratio> of(Measure above, Measure below) {
        double value = above.value() / below.value();
        if (!above.isPositive() || !below.isPositive() || !Double.isFinite(value)) {
            return Optional.empty();
        }
        boolean ranged = above.hasSpread() && below.hasSpread();
        return Optional.of(new Ratio(value, ranged ? margin(above.forks(), below.forks()) : Double.NaN));
    }

    private static double margin(List<Double> above, List<Double> below) {
        double first = varianceOfLogMean(above);
        double second = varianceOfLogMean(below);
        double variance = first + second;
        if (variance == 0) {
            return 1;
        }
        double freedom =
                variance * variance / (first * first / (above.size() - 1) + second * second / (below.size() - 1));
        return Math.exp(TDistribution.of(freedom).inverseSurvivalProbability(0.025) * Math.sqrt(variance));
    }

    private static double varianceOfLogMean(List<Double> forks) {
        return Variance.of(forks.stream().mapToDouble(Math::log).toArray()).getAsDouble() / forks.size();
    }

    /** Whether the range holds this value. Without a range, it does not. */
    public boolean spans(double other) {
        return value / margin <= other && other <= value * margin;
    }

    public String text() {
        return Quantity.NUMBER.format(value) + "×";
    }

    public String range() {
        return Double.isNaN(margin)
                ? "one fork"
                : Quantity.NUMBER.format(value / margin) + "–" + Quantity.NUMBER.format(value * margin);
    }
}
