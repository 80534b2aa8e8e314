package dev.tidemark.gate.jmh;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The unit of a timing: {@code ops/X} when {@code isRate}, otherwise {@code X/op}.
 *
 * <pre>{@code
 * ScoreUnit.parse("ops/ms").orElseThrow().toNanosPerOp(4); // 250,000
 * }</pre>
 */
public record ScoreUnit(TimeUnit time, boolean isRate) {
    /** JMH's names for {@link TimeUnit}'s constants, from the shortest to the longest. */
    private static final List<String> TIME_LABELS = List.of("ns", "us", "ms", "s", "min", "hr", "day");

    /** Empty for any other unit, such as {@code B/op}. */
    public static Optional<ScoreUnit> parse(String label) {
        return Arrays.stream(TimeUnit.values())
                .flatMap(time -> List.of(new ScoreUnit(time, true), new ScoreUnit(time, false)).stream())
                .filter(unit -> unit.label().equals(label))
                .findFirst();
    }

    public String label() {
        String name = TIME_LABELS.get(Arrays.asList(TimeUnit.values()).indexOf(time));
        return isRate ? "ops/" + name : name + "/op";
    }

    public double toNanosPerOp(double score) {
        return isRate ? time.toNanos(1) / score : score * time.toNanos(1);
    }

    public double fromNanosPerOp(double nanos) {
        return isRate ? time.toNanos(1) / nanos : nanos / time.toNanos(1);
    }

    /** The same score in another unit. */
    public double convert(double score, ScoreUnit target) {
        return equals(target) ? score : target.fromNanosPerOp(toNanosPerOp(score));
    }
}
