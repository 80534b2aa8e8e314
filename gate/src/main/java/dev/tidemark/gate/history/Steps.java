package dev.tidemark.gate.history;

import dev.tidemark.gate.history.Trend.Step;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Cuts a row of values into steps, by binary segmentation. */
final class Steps {
    /** A cut needs this many standard errors. It only shapes the steps; failing takes far more. */
    private static final double CUT_Z = 3.5;

    private final double[] sums;
    private final double variance;

    /** @param variance of one value around its level */
    Steps(Samples values, double variance) {
        this.variance = variance;
        double[] all = values.stream().toArray();
        sums = new double[all.length + 1];
        for (int i = 0; i < all.length; i++) {
            sums[i + 1] = sums[i] + all[i];
        }
    }

    List<Step> find() {
        List<Step> steps = new ArrayList<>();
        Deque<Step> uncut = new ArrayDeque<>(List.of(between(0, sums.length - 1)));
        while (!uncut.isEmpty()) {
            Step whole = uncut.pop();
            int best = 0;
            double strongest = CUT_Z;
            for (int cut = whole.from() + 1; cut < whole.to(); cut++) {
                double z = Math.abs(z(between(whole.from(), cut), between(cut, whole.to())));
                if (z > strongest) {
                    strongest = z;
                    best = cut;
                }
            }
            if (best == 0) {
                steps.add(whole);
            } else {
                uncut.push(between(best, whole.to()));
                uncut.push(between(whole.from(), best));
            }
        }
        return steps;
    }

    Step between(int from, int to) {
        return new Step(from, to, (sums[to] - sums[from]) / (to - from));
    }

    /** The rise from one step to another, in standard errors. */
    double z(Step earlier, Step later) {
        double weight = 1.0 / (earlier.to() - earlier.from()) + 1.0 / (later.to() - later.from());
        return (later.level() - earlier.level()) / Math.sqrt(variance * weight);
    }
}
