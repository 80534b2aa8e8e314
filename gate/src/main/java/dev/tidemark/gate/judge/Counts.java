package dev.tidemark.gate.judge;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.jmh.Metric;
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
public record Counts(BenchmarkId id, List<JmhResult> base, List<JmhResult> next, Rules rules) {
    private static final String ALLOCATION = "gc.alloc.rate.norm";

    /** Half the smallest object, so that any new allocation in each operation is past it. */
    private static final double FLOOR_BYTES = 8;

    private static final double FLOOR_EVENTS = 0.5;

    /** An upper bound: JMH 1.37 allocates about 6 KiB in a fork's first measured iteration. */
    private static final double HARNESS_BYTES_PER_ITERATION = 8192;

    public List<Series> series(Consumer<String> notes) {
        Map<String, String> units = new LinkedHashMap<>();
        Stream.concat(base.stream(), next.stream())
                .forEach(result -> result.secondaries().forEach((name, metric) -> units.put(name, metric.unit())));
        List<Series> found = new ArrayList<>();
        units.forEach((name, unit) -> {
            if (rules.skips(name) || !isCount(name, unit)) {
                return;
            }
            Samples before = samples(base, name, unit);
            Samples after = samples(next, name, unit);
            if (before.size() == 0 || after.size() == 0) {
                notes.accept(name + " is not gated where only one side measured it in " + unit + ".");
            } else {
                double floor = rules.floor(name).orElseGet(() -> floor(name, unit, before));
                found.add(new Series(id, name, unit, null, floor, before, after));
            }
        });
        return found;
    }

    private double floor(String name, String unit, Samples before) {
        if (name.equals(ALLOCATION)) {
            return FLOOR_BYTES + growthOfHarnessBytes(before);
        }
        return unit.equals("B/op") ? FLOOR_BYTES : FLOOR_EVENTS;
    }

    /**
     * JMH spreads its own allocation over the operations of an iteration. When those are few, a slower run seems to
     * allocate more, and would fail here although its time is not confirmed as a regression.
     */
    private double growthOfHarnessBytes(Samples before) {
        Series time = Series.ofTime(id, base, next);
        double operations =
                base.get(0).setup().measurementNanos() / Math.exp(time.base().mean());
        double harnessBytes = Math.min(before.mean(), HARNESS_BYTES_PER_ITERATION / operations);
        double growth = harnessBytes * Math.expm1(time.difference());
        return Double.isFinite(growth) ? Math.max(0, growth) : 0;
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
        return Stream.of(base, next).allMatch(side -> {
            DoubleSummaryStatistics iterations = side.stream()
                    .flatMap(result -> result.secondary(name).stream())
                    .flatMap(metric -> metric.forks().stream())
                    .flatMap(List::stream)
                    .mapToDouble(Double::doubleValue)
                    .summaryStatistics();
            return iterations.getCount() > 1 && iterations.getMin() == iterations.getMax();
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
