package dev.tidemark.gate.judge;

import dev.tidemark.gate.stats.Noise;

/** Decides whether one series regressed: the slowdown must be both past its threshold and confirmed by the forks. */
public final class Judge {
    /** The chance that noise alone makes any test of a suite significant. */
    public static final double FALSE_ALARM_RATE = 0.01;

    /** Two forks leave a single degree of freedom, with which not even a fivefold slowdown need be significant. */
    public static final int MIN_FORKS = 3;

    private static final double TWOFOLD = Math.log(2);
    private static final double ASSUMED_NOISE = 0.05;

    /** Keeps the rounding of logarithms from deciding a change of exactly 10% or exactly twofold. */
    private static final double ROUNDING = 1e-9;

    private final Rules rules;
    private final boolean paired;
    private final double alpha;

    /** The false alarm rate is split evenly over the {@code tests} (Bonferroni), so intervals agree with verdicts. */
    public Judge(Rules rules, boolean paired, int tests) {
        this.rules = rules;
        this.paired = paired;
        this.alpha = FALSE_ALARM_RATE / Math.max(1, tests);
    }

    public Finding judge(Series series) {
        if (series.base().size() == 0) {
            return Finding.untested(series, Verdict.ADDED, "");
        }
        if (series.next().size() == 0) {
            return missing(series);
        }
        if (!series.base().allFinite() || !series.next().allFinite()) {
            return unusable(series);
        }
        double limit = series.limit(rules.threshold(series.label()));
        return fewestForks(series) >= MIN_FORKS ? test(series, limit) : withTooFewForks(series, limit);
    }

    private Finding missing(Series series) {
        if (rules.allowsMissing(series.label())) {
            return Finding.untested(series, Verdict.REMOVED, "");
        }
        return series.isTime()
                ? Finding.untested(series, Verdict.MISSING, "removed, or it threw; see --allow-missing")
                : Finding.untested(series, Verdict.INCONCLUSIVE, "only the base has this count; see --skip-count");
    }

    private static Finding unusable(Series series) {
        if (series.base().allFinite() && series.next().min() == Double.POSITIVE_INFINITY) {
            return Finding.untested(series, Verdict.REGRESSION, "no operation completed");
        }
        String side = series.base().allFinite() ? "new" : "base";
        return Finding.untested(
                series, Verdict.INCONCLUSIVE, "a " + side + " fork has no usable score; measure it again");
    }

    private Finding test(Series series, double limit) {
        Noise noise = paired
                        && series.isTime()
                        && series.base().size() == series.next().size()
                ? Noise.paired(series.base(), series.next())
                : Noise.unpaired(series.base(), series.next());
        double margin = noise.margin(alpha);
        Verdict verdict = verdict(series, limit, margin);
        if (verdict != Verdict.INCONCLUSIVE) {
            return new Finding(series, verdict, limit, margin, margin, 0, "");
        }
        int forks = noise.forksToConfirm(series.difference(), alpha, fewestForks(series) + 1);
        return new Finding(series, verdict, limit, margin, margin, forks, advice(forks));
    }

    /** A time must double. A count is near-exact, so it is enough that every fork is past the limit. */
    private Finding withTooFewForks(Series series, double limit) {
        double detectable = series.isTime() ? TWOFOLD : limit + reachOfForks(series);
        Verdict verdict = verdict(series, limit, detectable);
        if (verdict != Verdict.INCONCLUSIVE) {
            return new Finding(series, verdict, limit, Double.NaN, detectable, 0, "");
        }
        Noise noise = Noise.assumed(series.isTime() ? ASSUMED_NOISE : reachOfForks(series));
        int forks = noise.forksToConfirm(series.difference(), alpha, MIN_FORKS);
        String remark = advice(forks) + (series.isTime() ? ", if forks differ by 5%" : "");
        return new Finding(series, verdict, limit, Double.NaN, detectable, forks, remark);
    }

    /** How much nearer the two closest forks are to each other than the two means. */
    private static double reachOfForks(Series series) {
        return series.difference() - (series.next().min() - series.base().max());
    }

    private static Verdict verdict(Series series, double limit, double detectable) {
        double size = Math.abs(series.difference());
        if (size <= limit + ROUNDING) {
            return Verdict.OK;
        }
        boolean confirmed = size >= detectable - ROUNDING;
        if (series.difference() < 0) {
            return confirmed ? Verdict.IMPROVED : Verdict.OK;
        }
        return confirmed ? Verdict.REGRESSION : Verdict.INCONCLUSIVE;
    }

    private static String advice(int forks) {
        return forks >= Noise.MAX_FORKS
                ? "too noisy: it would take " + Noise.MAX_FORKS + " forks or more to settle"
                : forks + " forks on each side would settle it";
    }

    private static int fewestForks(Series series) {
        return Math.min(series.base().size(), series.next().size());
    }
}
