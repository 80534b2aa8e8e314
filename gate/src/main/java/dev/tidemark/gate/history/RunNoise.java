package dev.tidemark.gate.history;

import dev.tidemark.gate.stats.Samples;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far an unchanged benchmark's score moves from run to run. That is more than its forks show, since the machine
 * has moods. A short history cannot measure it, and so leans on the forks and on the rest of the suite.
 */
record RunNoise(double variance, double freedom) {
    /** What is expected of runs until a track's own say otherwise. */
    private static final double LEAST_EXPECTED = 0.02 * 0.02;

    /** The same, if there are neither forks nor a suite to go by. */
    private static final double BLINDLY_EXPECTED = 0.05 * 0.05;

    /** Expected on top of what forks and the suite show: neither sees a mood that slows every benchmark alike. */
    private static final double SHARED = 0.012 * 0.012;

    /** The degrees of freedom that the expectation counts for. */
    private static final double EXPECTED_FREEDOM = 20;

    /** Neighbouring second differences overlap, so each counts for less than one. */
    private static final double FREEDOM_PER_RUN = 0.5;

    /** The median size of a standard normal value. */
    private static final double MEDIAN_Z = 0.6745;

    private static final double OUTLIER_Z = 4;

    /** From this many runs on, the two bends of a step are outnumbered, and so are known for outliers. */
    private static final int ENOUGH_RUNS = 8;

    /** @param ofSuite the variance that the suite's benchmarks typically have; 0 if it is too small to tell */
    static RunNoise of(List<Point> points, double ofSuite) {
        double meanShare =
                points.stream().mapToDouble(point -> 1.0 / point.forks()).sum() / points.size();
        double ofForks = Point.pooledVariance(points) * meanShare;
        boolean blind = Point.freedom(points) == 0 && ofSuite == 0;
        double expected = Math.max(blind ? BLINDLY_EXPECTED : LEAST_EXPECTED, Math.max(ofForks, ofSuite) + SHARED);
        double freedom = FREEDOM_PER_RUN * Math.max(0, points.size() - 2);
        double own = freedom == 0 ? 0 : Math.min(ofBends(points), aroundOneStep(points));
        double blended = (EXPECTED_FREEDOM * expected + freedom * own) / (EXPECTED_FREEDOM + freedom);
        // A track that is clearly noisier than expected goes by its own runs, less their sampling error.
        double atLeast = own / (1 + 2 * Math.sqrt(2 / freedom));
        return new RunNoise(Math.max(blended, Math.max(atLeast, ofForks)), EXPECTED_FREEDOM + freedom);
    }

    /** From second differences, which a ramp does not touch, without the few large ones that steps make. */
    private static double ofBends(List<Point> points) {
        Samples bends = new Samples(IntStream.range(2, points.size())
                .mapToDouble(i -> Math.abs(points.get(i).value()
                        - 2 * points.get(i - 1).value()
                        + points.get(i - 2).value())));
        double largest = OUTLIER_Z * bends.median() / MEDIAN_Z;
        return bends.stream()
                        .filter(bend -> bend <= largest)
                        .map(bend -> bend * bend)
                        .average()
                        .orElseThrow()
                / 6;
    }

    /** Keeps a step in a short history from passing for its noise. */
    private static double aroundOneStep(List<Point> points) {
        int runs = points.size();
        if (runs >= ENOUGH_RUNS) {
            return Double.POSITIVE_INFINITY;
        }
        double least = IntStream.range(1, runs)
                .mapToDouble(cut -> squares(points.subList(0, cut)) + squares(points.subList(cut, runs)))
                .min()
                .orElseThrow();
        return least / Math.max(1, runs - 3);
    }

    private static double squares(List<Point> points) {
        return new Samples(points.stream().mapToDouble(Point::value)).variance() * (points.size() - 1);
    }

    /** The variance of one run, from how differently benchmarks changed between two runs. A few may truly have. */
    static double acrossSuite(Samples changes) {
        double usual = changes.median();
        double deviation = new Samples(changes.stream().map(change -> Math.abs(change - usual))).median() / MEDIAN_Z;
        return deviation * deviation / 2;
    }
}
