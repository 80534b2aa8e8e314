package dev.tidemark.gate.jmh;

import java.util.Map;
import java.util.Optional;

/**
 * One entry of a result file.
 *
 * <pre>{@code
 * double nanos = result.nanosPerOp();
 * Optional<Metric> allocation = result.secondary("gc.alloc.rate.norm");
 * }</pre>
 *
 * @param unit the unit of {@code primary}
 * @param secondaries by name, without the middle dot that JMH put in front through 1.36
 */
public record JmhResult(
        BenchmarkId id, ScoreUnit unit, Metric primary, Map<String, Metric> secondaries, RunSetup setup) {

    /** The score as a time, whatever the mode and unit. */
    public double nanosPerOp() {
        return unit.toNanosPerOp(primary.score());
    }

    public Optional<Metric> secondary(String name) {
        return Optional.ofNullable(secondaries.get(name));
    }
}
