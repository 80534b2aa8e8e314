package dev.tidemark.gate.history;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.Mode;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Side;
import dev.tidemark.gate.stats.Samples;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One time in one run, field for field as it is stored.
 *
 * @param metric {@code time}, or the member of a group
 * @param threshold as a fraction
 * @param nanos each fork's time per operation
 * @param baseNanos the same for the base; empty if there was none
 */
public record Score(
        String benchmark,
        String mode,
        int threads,
        Map<String, String> params,
        String metric,
        String jdk,
        double threshold,
        List<Double> nanos,
        List<Double> baseNanos) {
    private static final MathContext DIGITS = new MathContext(7);

    public Score {
        if (Mode.parse(mode).isEmpty() || params.values().stream().anyMatch(value -> value == null)) {
            throw new IllegalArgumentException("a result has an unknown mode or a parameter without a value");
        }
        if (nanos.isEmpty() || !areTimes(nanos) || !areTimes(baseNanos) || !(threshold >= 0)) {
            throw new IllegalArgumentException("a result needs times above zero, and a threshold");
        }
    }

    /** The times of the new side that are measurements. In a paired run they also need their base. */
    public static List<Score> of(Side base, Side next, boolean paired, Rules rules) {
        List<Score> scores = new ArrayList<>();
        for (BenchmarkId id : next.ids()) {
            String jdk = next.get(id).get(0).setup().jdk();
            for (Series time : rules.gatedTimes(id, base.get(id), next.get(id))) {
                List<Double> nanos = stored(time.next());
                List<Double> baseNanos = stored(time.base());
                if (!nanos.isEmpty() && (!paired || baseNanos.size() == nanos.size())) {
                    scores.add(new Score(
                            id.name(),
                            id.mode().label(),
                            id.threads(),
                            id.params(),
                            time.metric(),
                            jdk,
                            rules.threshold(time.label()),
                            nanos,
                            baseNanos));
                }
            }
        }
        return scores;
    }

    private static List<Double> stored(Samples logNanos) {
        List<Double> nanos = logNanos.stream().mapToObj(Math::exp).toList();
        return areTimes(nanos)
                ? nanos.stream()
                        .map(time -> BigDecimal.valueOf(time).round(DIGITS).doubleValue())
                        .toList()
                : List.of();
    }

    private static boolean areTimes(List<Double> nanos) {
        return nanos.stream().allMatch(time -> time != null && time > 0 && Double.isFinite(time));
    }

    BenchmarkId id() {
        return new BenchmarkId(benchmark, Mode.parse(mode).orElseThrow(), params, threads);
    }
}
