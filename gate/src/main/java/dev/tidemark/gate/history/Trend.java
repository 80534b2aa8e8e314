package dev.tidemark.gate.history;

import dev.tidemark.gate.stats.Samples;
import java.util.List;
import java.util.Optional;

/**
 * What a track did from one accepted level up to the next, in logarithms of nanoseconds.
 *
 * @param values where each of the {@code points} stands
 * @param steps the levels that it held, in order
 * @param began where a confirmed drift past the limit began; empty if there is none
 */
record Trend(
        List<Point> points, Samples values, List<Step> steps, double accepted, double change, Optional<Point> began) {
    /** The points from {@code from} up to, but without, {@code to}. */
    record Step(int from, int to, double level) {}
}
