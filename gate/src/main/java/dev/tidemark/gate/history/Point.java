package dev.tidemark.gate.history;

import dev.tidemark.gate.stats.Samples;
import java.util.List;

/**
 * One run of one track, in logarithms of nanoseconds.
 *
 * @param number the run's place in the history, from 1
 * @param value the mean of the forks, or for a ratio that of the differences within pairs
 * @param forkVariance of one fork or pair; 0 if there is only one
 * @param base for a ratio, the mean of the base's forks
 */
record Point(int number, Run run, double value, double forkVariance, int forks, double base) {
    static Point of(int number, Run run, List<Double> nanos) {
        return of(number, run, logarithms(nanos), Double.NaN);
    }

    static Point ofRatio(int number, Run run, Score score) {
        Samples base = logarithms(score.baseNanos());
        return of(number, run, logarithms(score.nanos()).minus(base), base.mean());
    }

    private static Point of(int number, Run run, Samples forks, double base) {
        return new Point(number, run, forks.mean(), forks.size() > 1 ? forks.variance() : 0, forks.size(), base);
    }

    private static Samples logarithms(List<Double> nanos) {
        return new Samples(nanos.stream().mapToDouble(Math::log));
    }

    /** Such as {@code run 12 (commit 1a2b3c4d5e, 2027-01-31)}. */
    String name() {
        return "run " + number + " (" + (run.commit().isEmpty() ? "" : "commit " + run.shortCommit() + ", ")
                + run.time().substring(0, run.time().indexOf('T')) + ")";
    }

    /** The variance of one fork, pooled over runs; 0 if no run had two. */
    static double pooledVariance(List<Point> points) {
        double squares = 0;
        for (Point point : points) {
            squares += point.forkVariance * (point.forks - 1);
        }
        return squares / Math.max(1, freedom(points));
    }

    static int freedom(List<Point> points) {
        return points.stream().mapToInt(point -> point.forks - 1).sum();
    }
}
