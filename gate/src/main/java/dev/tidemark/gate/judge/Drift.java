package dev.tidemark.gate.judge;

import dev.tidemark.gate.jmh.BenchmarkId;

/**
 * A history's verdict on one time. Changes are logarithms of ratios, and NaN where they do not apply.
 *
 * @param metric {@link Series#TIME}, or the member of a group
 * @param change from the accepted level to the present one
 * @param runs since the level was accepted
 * @param began the number of the run where a drift began, or else 0
 * @param beganCommit that run's commit; empty if there is none
 * @param acceptedBuild in paired runs, the commit or the jar's fingerprint that has the accepted level
 */
public record Drift(
        BenchmarkId id,
        String metric,
        Verdict verdict,
        double change,
        double limit,
        int runs,
        int began,
        String beganCommit,
        String acceptedBuild,
        String remark) {}
