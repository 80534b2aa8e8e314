package dev.tidemark.gate.stats;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.statistics.descriptive.Mean;
import org.apache.commons.statistics.descriptive.Variance;

/** One value per fork, in the order that the forks ran. */
public final class Samples {
    private final double[] values;
    private final double mean;

    public Samples(DoubleStream values) {
        this.values = values.toArray();
        this.mean = Mean.of(this.values).getAsDouble();
    }

    public DoubleStream stream() {
        return Arrays.stream(values);
    }

    /** The lower of the two middle values, if there are two. */
    public double median() {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return sorted[(sorted.length - 1) / 2];
    }

    public int size() {
        return values.length;
    }

    /** NaN if there are no values. */
    public double mean() {
        return mean;
    }

    public double variance() {
        return Variance.of(values).getAsDouble();
    }

    public double min() {
        return Arrays.stream(values).min().orElseThrow();
    }

    public double max() {
        return Arrays.stream(values).max().orElseThrow();
    }

    public boolean allFinite() {
        return Arrays.stream(values).allMatch(Double::isFinite);
    }

    /** The difference within each pair of forks. */
    public Samples minus(Samples other) {
        return new Samples(IntStream.range(0, size()).mapToDouble(i -> values[i] - other.values[i]));
    }
}
