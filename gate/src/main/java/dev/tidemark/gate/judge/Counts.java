package dev.tidemark.gate.judge;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.jmh.Metric;
import dev.tidemark.gate.jmh.Mode;
import dev.tidemark.gate.jmh.ScoreUnit;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Picks the secondary metrics of one benchmark that are near-exact counts. */
record Counts(BenchmarkId id, List<JmhResult> base, List<JmhResult> next, Rules rules) {
    private static final String ALLOCATION = "gc.alloc.rate.norm";

    /** Half the smallest object, so that any new allocation in each operation is past it. */
    private static final double FLOOR_BYTES = 8;

    private static final double FLOOR_EVENTS = 0.5;

    /** An upper bound: JMH 1.37 allocates about 6 KiB in a fork's first measured iteration. */
    private static final double HARNESS_BYTES_PER_ITERATION = 8192;

    List<Series> series(Consumer<String> notes) {
        Map<String, String> units = new LinkedHashMap<>();
        Stream.concat(base.stream(), next.stream())
                .forEach(result ->
                        result.secondaries().forEach((name, metric) -> units.putIfAbsent(name, metric.unit())));
        List<Series> found = new ArrayList<>();
        units.forEach((name, unit) -> {
            if (rules.skips(name) || !isCount(name, unit)) {
                return;
            }
            Samples before = samples(base, name, unit);
            Samples after = samples(next, name, unit);
            if (before.size() == 0) {
                notes.accept(name + " is not gated where only one side measured it in " + unit + ".");
            } else {
                double floor = rules.floor(name).orElse(unit.equals("B/op") ? FLOOR_BYTES : FLOOR_EVENTS);
                double allowance = name.equals(ALLOCATION) ? growthOfFixedBytes(before) : 0;
                found.add(new Series(id, name, unit, null, floor, allowance, before, after));
            }
        });
        return found;
    }

    /**
     * JMH spreads what it and the fixtures allocate over the operations of an iteration. A slower run has fewer of
     * them, and so seems to allocate more. A single shot has a fixed number.
     */
    private double growthOfFixedBytes(Samples before) {
        if (id.mode() == Mode.SINGLE_SHOT) {
            return 0;
        }
        Series time = Series.ofTime(id, base, next);
        double iterationNanos = base.get(0).setup().measurementNanos();
        double harnessBytes = HARNESS_BYTES_PER_ITERATION * Math.exp(time.base().mean()) / iterationNanos;
        double fixedBytes = Math.max(before.mean() * fixedShare(), orZero(Math.min(before.mean(), harnessBytes)));
        double shortening = orZero(Math.log(iterationNanos / next.get(0).setup().measurementNanos()));
        return Math.max(0, orZero(fixedBytes * Math.expm1(time.difference() + shortening)));
    }

    /**
     * An upper bound on the share of the base's bytes that are fixed for each iteration. Those rise and fall with the
     * time from one iteration to the next, while an operation's own bytes hold still.
     */
    private double fixedShare() {
        double ofBytes = relativeSpread(base.stream().flatMap(result -> result.secondary(ALLOCATION).stream()));
        double ofTime = relativeSpread(base.stream().map(JmhResult::primary));
        return ofTime > 1e-9 && Double.isFinite(ofBytes) ? Math.min(1, 2 * ofBytes / ofTime) : 1;
    }

    private static double relativeSpread(Stream<Metric> metrics) {
        Samples iterations = new Samples(iterations(metrics));
        return Math.sqrt(iterations.variance()) / iterations.mean();
    }

    private static DoubleStream iterations(Stream<Metric> metrics) {
        return metrics.flatMap(metric -> metric.forks().stream())
                .flatMap(List::stream)
                .mapToDouble(Double::doubleValue);
    }

    private static double orZero(double value) {
        return Double.isFinite(value) ? value : 0;
    }

    private boolean isCount(String name, String unit) {
        if (rules.floor(name).isPresent()) {
            return true;
        }
        return switch (unit) {
            // Of the processor's counters, only this one hardly depends on what else the machine does.
            case "#/op" -> name.equals("instructions") || name.startsWith("instructions:") || isConstant(name);
            // Most event counters grow with the operations done, so a speed-up would look like a regression.
            case "#" -> isConstant(name);
            // Churn is sampled when the collector happens to run.
            default -> unit.endsWith("/op") && ScoreUnit.parse(unit).isEmpty() && !name.startsWith("gc.churn.");
        };
    }

    private boolean isConstant(String name) {
        // A side that lacks the counter says nothing against it.
        return Stream.of(base, next).allMatch(side -> {
            DoubleSummaryStatistics iterations = iterations(
                            side.stream().flatMap(result -> result.secondary(name).stream()))
                    .summaryStatistics();
            return iterations.getCount() == 0
                    || (iterations.getCount() > 1 && iterations.getMin() == iterations.getMax());
        });
    }

    private static Samples samples(List<JmhResult> side, String name, String unit) {
        return new Samples(side.stream().flatMapToDouble(result -> samples(result, name, unit)));
    }

    private static DoubleStream samples(JmhResult result, String name, String unit) {
        Metric metric = result.secondaries().get(name);
        if (metric != null) {
            return metric.unit().equals(unit) ? Arrays.stream(metric.forkMeans()) : DoubleStream.empty();
        }
        // The GC profiler leaves the metric out when nothing was allocated.
        boolean profiled = result.secondaries().keySet().stream().anyMatch(other -> other.startsWith("gc."));
        return name.equals(ALLOCATION) && profiled
                ? Arrays.stream(new double[result.primary().forkMeans().length])
                : DoubleStream.empty();
    }
}
