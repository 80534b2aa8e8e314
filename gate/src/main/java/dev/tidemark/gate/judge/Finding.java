package dev.tidemark.gate.judge;

import java.util.Comparator;

/**
 * The verdict on one series. Numbers are on the series' own scale, and NaN where they do not apply.
 *
 * @param limit the largest difference that passes
 * @param margin half the width of the interval
 * @param detectable the smallest difference that these forks could have confirmed
 * @param forksNeeded the forks per side that would settle an inconclusive finding, or else 0
 * @param remark never holds text from the results
 */
public record Finding(
        Series series,
        Verdict verdict,
        double limit,
        double margin,
        double detectable,
        int forksNeeded,
        String remark) {
    static final Comparator<Finding> WORST_FIRST = Comparator.comparing(Finding::verdict)
            .thenComparingDouble(finding -> -finding.series().severity());

    public static Finding untested(Series series, Verdict verdict, String remark) {
        return new Finding(series, verdict, Double.NaN, Double.NaN, Double.NaN, 0, remark);
    }

    public Finding withRemark(String text) {
        return new Finding(series, verdict, limit, margin, detectable, forksNeeded, text);
    }

    Finding accepted() {
        boolean slower = verdict == Verdict.REGRESSION || verdict == Verdict.INCONCLUSIVE;
        return slower && Double.isFinite(series.difference())
                ? new Finding(series, Verdict.ACCEPTED, limit, margin, detectable, 0, "")
                : this;
    }

    public double low() {
        return series.difference() - margin;
    }

    public double high() {
        return series.difference() + margin;
    }
}
