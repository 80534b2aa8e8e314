package dev.tidemark.gate.stats;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.apache.commons.statistics.inference.TTest;

/**
 * How far the forks of a series scatter, and so how large a difference must be to pass a one-sided t-test.
 *
 * @param variancePerFork the variance of the difference if each side had one fork
 * @param freedomPerFork the degrees of freedom that one more fork on each side adds
 */
public record Noise(double standardError, double freedom, double variancePerFork, double freedomPerFork) {
    /** Past this many forks the advice is to quieten the benchmark. */
    public static final int MAX_FORKS = 1000;

    /** Advice on forks aims at confirming the slowdown nine times in ten. */
    private static final double POWER_Z = NormalDistribution.of(0, 1).inverseCumulativeProbability(0.9);

    /** Finding one takes a search, and repeated looks ask for the same few, with whole degrees of freedom. */
    private static final Map<Quantile, Double> QUANTILES = new ConcurrentHashMap<>();

    /** Welch's test, as a change often alters the scatter too. */
    public static Noise unpaired(Samples base, Samples next) {
        double baseVariance = base.variance();
        double nextVariance = next.variance();
        double standardError = Math.sqrt(baseVariance / base.size() + nextVariance / next.size());
        if (standardError < 1e-12) {
            return new Noise(0, base.size() + next.size() - 2, 0, 2);
        }
        double freedom = TTest.withDefaults()
                .test(base.mean(), baseVariance, base.size(), next.mean(), nextVariance, next.size())
                .getDegreesOfFreedom();
        double freedomPerFork = freedom / ((base.size() + next.size()) / 2.0 - 1);
        return new Noise(standardError, freedom, baseVariance + nextVariance, freedomPerFork);
    }

    /** Drift that two neighbouring forks share cancels in their difference. */
    public static Noise paired(Samples base, Samples next) {
        double variance = next.minus(base).variance();
        return new Noise(Math.sqrt(variance / base.size()), base.size() - 1, variance, 1);
    }

    /** For advice when there are too few forks to measure the scatter. */
    public static Noise assumed(double deviation) {
        return new Noise(Double.NaN, Double.NaN, 2 * deviation * deviation, 2);
    }

    /** The smallest difference that is significant at {@code alpha}. */
    public double margin(double alpha) {
        return critical(freedom, alpha) * standardError;
    }

    /** The smallest true difference that would be measured above {@code bar} nine times in ten. */
    public double surelyAbove(double bar) {
        return bar + POWER_Z * standardError;
    }

    /** The forks per side, {@code atLeast} or more, that would confirm a true difference of this size. */
    public int forksToConfirm(double difference, double alpha, int atLeast) {
        int low = atLeast;
        int high = MAX_FORKS;
        while (low < high) {
            int forks = (low + high) / 2;
            double needed = critical(freedomPerFork * (forks - 1), alpha) + POWER_Z;
            if (needed * Math.sqrt(variancePerFork / forks) <= difference) {
                high = forks;
            } else {
                low = forks + 1;
            }
        }
        return low;
    }

    /** The t that noise alone exceeds with the chance {@code alpha}. */
    public static double critical(double freedom, double alpha) {
        Quantile quantile = new Quantile(freedom, alpha);
        return freedom == Math.rint(freedom) ? QUANTILES.computeIfAbsent(quantile, Quantile::find) : quantile.find();
    }

    private record Quantile(double freedom, double alpha) {
        double find() {
            return TDistribution.of(freedom).inverseSurvivalProbability(alpha);
        }
    }
}
