package dev.tidemark.gate.jmh;

import java.util.List;
import java.util.NavigableMap;

/**
 * One measured quantity. Every number is in {@code unit}, and may be NaN or infinite, as in JMH's files. For example,
 * {@code metric.percentiles().get(99.0)} is the 99th percentile, or null if the file has none.
 *
 * @param error half the width of JMH's 99.9% interval, which pools iterations across forks; NaN if there were too few
 * @param percentiles by rank, from 0.0 to 100.0
 * @param forks each fork's iteration scores (in sample mode, each iteration's mean); empty if the file has no raw data
 */
public record Metric(
        double score, double error, String unit, NavigableMap<Double, Double> percentiles, List<List<Double>> forks) {

    /** One sample per fork, the mean of its iterations. Without raw data, the score is the only sample. */
    public double[] forkMeans() {
        if (forks.isEmpty()) {
            return new double[] {score};
        }
        return forks.stream()
                .mapToDouble(fork ->
                        fork.stream().mapToDouble(Double::doubleValue).average().orElse(Double.NaN))
                .toArray();
    }
}
