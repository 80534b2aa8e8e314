package dev.tidemark.gate.report;

import dev.tidemark.gate.stats.Noise;
import dev.tidemark.gate.stats.Samples;
import java.util.List;
import java.util.Optional;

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
        return Math.exp(Noise.unpaired(logarithms(below), logarithms(above)).margin(0.025));
    }

    private static Samples logarithms(List<Double> forks) {
        return new Samples(forks.stream().mapToDouble(Math::log));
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
