package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Row;
import dev.tidemark.work.drain.Tick;
import java.util.ArrayList;
import java.util.List;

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
    /** Copies the failures. */
    public DrainReport {
        failures = List.copyOf(requireNonNull(failures, "failures"));
    }

    static DrainReport of(List<Tick> ticks) {
        int done = 0;
        int kept = 0;
        int superseded = 0;
        List<Failure> failures = new ArrayList<>();
        for (Tick tick : ticks) {
            for (Tick.Turn turn : tick.turns) {
                if (turn.ending.cause() != null) {
                    failures.add(new Failure(turn.row, turn.ending.cause()));
                } else {
                    done += turn.isFinished() ? 1 : 0;
                    kept += turn.isFinished() ? 0 : 1;
                    superseded += turn.isSuperseded ? 1 : 0;
                }
            }
        }
        Tick last = ticks.isEmpty() ? null : ticks.get(ticks.size() - 1);
        return new DrainReport(
                done, kept, failures, superseded, last != null && last.truncated, last == null || last.lapEnded);
    }

    /** A row that was kept because of what its handler threw. */
    public record Failure(Row row, Throwable cause) {
        /** Refuses nulls. */
        public Failure {
            requireNonNull(row, "row");
            requireNonNull(cause, "cause");
        }
    }
}
