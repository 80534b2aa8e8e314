package dev.tidemark.gate.history;

import dev.tidemark.gate.history.Trend.Step;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.stats.Noise;
import dev.tidemark.gate.stats.Samples;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The trend of plain scores. Their first step is the accepted level, and their last is the present one. */
final class Levels {
    private final List<Point> points;
    private final RunNoise noise;
    private final Samples values;
    private final Steps row;

    Levels(List<Point> points, RunNoise noise) {
        this.points = points;
        this.noise = noise;
        values = new Samples(points.stream().mapToDouble(Point::value));
        row = new Steps(values, noise.variance());
    }

    Trend trend(double limit, double alpha) {
        List<Step> steps = row.find();
        Step first = steps.get(0);
        double change = steps.get(steps.size() - 1).level() - first.level();
        Optional<Point> began = change > limit + 1e-9 && strength(first) > Noise.critical(noise.freedom(), alpha)
                ? Optional.of(points.get(onset(steps)))
                : Optional.empty();
        return new Trend(
                points, values, steps, first.level(), change, began.isPresent() ? Verdict.DRIFTED : Verdict.OK, began);
    }

    /** A ramp is cut into short steps, so the evidence is taken from however many of the latest runs give the most. */
    private double strength(Step accepted) {
        return IntStream.range(accepted.to(), points.size())
                .mapToDouble(from -> row.z(accepted, row.between(from, points.size())))
                .max()
                .orElse(0);
    }

    /** The first step after which the level stayed up, or the foot of a ramp where that fits the runs better. */
    private int onset(List<Step> steps) {
        double accepted = steps.get(0).level();
        double noticeable = (steps.get(steps.size() - 1).level() - accepted) / 5;
        int up = steps.size() - 1;
        while (steps.get(up - 1).level() > accepted + noticeable) {
            up--;
        }
        Step before = steps.get(up - 1);
        Step after = steps.get(up);
        // Each fit is scored by the sum of squares that it explains.
        double best = Math.pow(row.z(before, after), 2) * noise.variance();
        int onset = after.from();
        double mean = row.between(before.from(), after.to()).level();
        double count = after.to() - before.from();
        double tail = 0;
        double covariance = 0;
        for (int foot = after.to() - 1; foot > before.from(); foot--) {
            tail += points.get(foot).value() - mean;
            covariance += tail;
            double length = after.to() - foot;
            double sum = length * (length + 1) / 2;
            double explained = covariance * covariance / (sum * (2 * length + 1) / 3 - sum * sum / count);
            if (covariance > 0 && explained > best * (1 + 1e-9)) {
                best = explained;
                onset = foot;
            }
        }
        return onset;
    }
}
