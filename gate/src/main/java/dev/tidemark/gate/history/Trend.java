package dev.tidemark.gate.history;

import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.stats.Samples;
import java.util.List;
import java.util.Optional;

/**
 * What a track did from one accepted level up to the next, in logarithms of nanoseconds.
 *
 * @param values where each of the {@code points} stands
 * @param steps the levels that it held, in order
 * @param began where a drift began; empty if the verdict is ok
 */
record Trend(
        List<Point> points,
        Samples values,
        List<Step> steps,
        double accepted,
        double change,
        Verdict verdict,
        Optional<Point> began) {
    /** The points from {@code from} up to, but without, {@code to}. */
    record Step(int from, int to, double level) {}

    /** The same, given other evidence of a drift that began at this point. */
    Trend suspectedSince(Point point) {
        Verdict worse = verdict.passes() ? Verdict.INCONCLUSIVE : verdict;
        return new Trend(points, values, steps, accepted, change, worse, Optional.of(point));
    }
}
