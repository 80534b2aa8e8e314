package dev.tidemark.gate.history;

import dev.tidemark.gate.history.Trend.Step;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.stats.Noise;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The trend of plain scores. Binary segmentation cuts them into steps. The first step is the accepted
 * level and the last is the present one.
 */
final class Levels {
    /** A cut needs this many standard errors. It only shapes the steps; failing takes far more. */
    static final double STEP_Z = 3.5;

    private final List<Point> points;
    private final RunNoise noise;
    private final double[] sums;

    Levels(List<Point> points, RunNoise noise) {
        this.points = points;
        this.noise = noise;
        sums = new double[points.size() + 1];
        for (int i = 0; i < points.size(); i++) {
            sums[i + 1] = sums[i] + points.get(i).value();
        }
    }

    Trend trend(double limit, double alpha) {
        List<Step> steps = steps();
        Step first = steps.get(0);
        double change = steps.get(steps.size() - 1).level() - first.level();
        Optional<Point> began = change > limit + 1e-9 && strength(first) > Noise.critical(noise.freedom(), alpha)
                ? Optional.of(points.get(onset(steps)))
                : Optional.empty();
        return new Trend(
                points,
                new Samples(points.stream().mapToDouble(Point::value)),
                steps,
                first.level(),
                change,
                began.isPresent() ? Verdict.DRIFTED : Verdict.OK,
                began);
    }

    private List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        Deque<Step> uncut = new ArrayDeque<>(List.of(step(0, points.size())));
        while (!uncut.isEmpty()) {
            Step whole = uncut.pop();
            int best = 0;
            double strongest = STEP_Z;
            for (int cut = whole.from() + 1; cut < whole.to(); cut++) {
                double z = Math.abs(z(step(whole.from(), cut), step(cut, whole.to())));
                if (z > strongest) {
                    strongest = z;
                    best = cut;
                }
            }
            if (best == 0) {
                steps.add(whole);
            } else {
                uncut.push(step(best, whole.to()));
                uncut.push(step(whole.from(), best));
            }
        }
        return steps;
    }

    private Step step(int from, int to) {
        return new Step(from, to, (sums[to] - sums[from]) / (to - from));
    }

    private double z(Step earlier, Step later) {
        double weight = 1.0 / (earlier.to() - earlier.from()) + 1.0 / (later.to() - later.from());
        return (later.level() - earlier.level()) / Math.sqrt(noise.variance() * weight);
    }

    /** A ramp is cut into short steps, so the evidence is taken from however many of the latest runs give the most. */
    private double strength(Step accepted) {
        return IntStream.range(accepted.to(), points.size())
                .mapToDouble(from -> z(accepted, step(from, points.size())))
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
        double best = Math.pow(z(before, after), 2) * noise.variance();
        int onset = after.from();
        double mean = step(before.from(), after.to()).level();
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
