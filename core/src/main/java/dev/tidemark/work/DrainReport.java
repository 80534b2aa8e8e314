package dev.tidemark.work;

import dev.tidemark.Row;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one tick of a {@link Drain} or a {@link TimerQueue} did.
 *
 * <pre>{@code
 * DrainReport report = drain.tick(Range.all(), 50, handler);
 * report.failures().forEach(failure -> log.warn("Kept " + failure.row().key(), failure.cause()));
 * if (!report.truncated()) sleepUntilNextTick();
 * }</pre>
 *
 * @param done rows that the handler finished
 * @param kept rows that the handler chose to keep
 * @param failures rows that stay because their handler, or its writes, threw, or because a full disk had no room for them
 * @param superseded how many of the done and kept rows had been rewritten or removed by the time of the commit, so
 *     that their deletion and their handler's writes were left out
 * @param truncated whether the range still holds a row that this lap has not offered; if not, the drain is complete
 * @param lapEnded whether the next tick starts again from the front
 */
public record DrainReport(
        int done, int kept, List<Failure> failures, int superseded, boolean truncated, boolean lapEnded) {
    static final DrainReport IDLE = new DrainReport(0, 0, List.of(), 0, false, true);

    /** Copies the failures. */
    public DrainReport {
        failures = List.copyOf(failures);
    }

    int offered() {
        return done + kept + failures.size();
    }

    DrainReport followedBy(DrainReport next) {
        return new DrainReport(
                done + next.done,
                kept + next.kept,
                Stream.concat(failures.stream(), next.failures.stream()).toList(),
                superseded + next.superseded,
                next.truncated,
                next.lapEnded);
    }

    /** A row that was kept because of what its handler threw. */
    public record Failure(Row row, Throwable cause) {}
}
