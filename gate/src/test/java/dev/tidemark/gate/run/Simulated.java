package dev.tidemark.gate.run;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.jmh.Metric;
import dev.tidemark.gate.jmh.Mode;
import dev.tidemark.gate.jmh.RunSetup;
import dev.tidemark.gate.jmh.ScoreUnit;
import dev.tidemark.gate.judge.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** A build whose forks take the time that a function gives. NaN stands for a fork that throws. */
record Simulated(String name, List<String> methods, ToDoubleFunction<String> nanos) implements Build {
    private static final RunSetup SETUP = new RunSetup("", "", "", "", "", List.of(), 1, 0, "", 1, "", 1);

    Side suite(int forks) {
        Side suite = new Side(name);
        for (int fork = 0; fork < forks; fork++) {
            methods.forEach(method -> forkEach(method).forEach(suite::add));
        }
        return suite;
    }

    @Override
    public List<JmhResult> forkEach(String method) {
        return fork(new BenchmarkId(method, Mode.AVERAGE_TIME, Map.of(), 1)).stream()
                .toList();
    }

    @Override
    public Optional<JmhResult> fork(BenchmarkId id) {
        double score = nanos.applyAsDouble(id.name());
        Metric metric = new Metric(score, Double.NaN, "ns/op", new TreeMap<>(), List.of(List.of(score)));
        JmhResult result = new JmhResult(id, new ScoreUnit(TimeUnit.NANOSECONDS, false), metric, Map.of(), SETUP);
        return Double.isNaN(score) ? Optional.empty() : Optional.of(result);
    }

    @Override
    public int lastFailures() {
        return 0;
    }

    @Override
    public String lastOutput() {
        return "it threw";
    }
}
