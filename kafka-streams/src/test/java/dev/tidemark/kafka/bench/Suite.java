package dev.tidemark.kafka.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.kafka.bench.Task.Engine;
import dev.tidemark.kafka.bench.Task.Mode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.results.format.ResultFormatFactory;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs each case on Tidemark and then on RocksDB, and writes {@code jmh.json} and {@code summary.md}. */
public final class Suite {
    private record Case(String benchmark, Mode mode) {}

    private static final List<Case> CASES = List.of(
            new Case("count", Mode.AT_LEAST_ONCE),
            new Case("count", Mode.EXACTLY_ONCE),
            new Case("count", Mode.TRANSACTIONAL),
            new Case("windowedCount", Mode.AT_LEAST_ONCE),
            new Case("windowedCount", Mode.TRANSACTIONAL),
            new Case("pollFromStart", Mode.AT_LEAST_ONCE),
            new Case("pollFromStart", Mode.TRANSACTIONAL),
            new Case("pollFromLast", Mode.AT_LEAST_ONCE));

    private Suite() {}

    /** The arguments are the output folder, the number of keys, and the seconds to measure. */
    public static void main(String[] arguments) throws IOException, RunnerException {
        Path out = Files.createDirectories(Path.of(arguments[0]));
        List<RunResult> results = new ArrayList<>();
        StringBuilder table = new StringBuilder("""
                | Benchmark | Mode | Tidemark, per second | RocksDB | Ratio | Off-heap MiB | Files MiB |
                |---|---|---:|---:|---:|---:|---:|
                """);
        for (Case next : CASES) {
            RunResult ours = run(next, Engine.TIDEMARK, arguments[1], Integer.parseInt(arguments[2]));
            RunResult theirs = run(next, Engine.ROCKSDB, arguments[1], Integer.parseInt(arguments[2]));
            results.addAll(List.of(ours, theirs));
            table.append(row(next, ours, theirs));
        }
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        ResultFormatFactory.getInstance(ResultFormatType.JSON, new PrintStream(json, true, UTF_8))
                .writeOut(results);
        String java = results.get(0).getParams().getJvm();
        Files.writeString(out.resolve("jmh.json"), json.toString(UTF_8).replace(java, "java"));
        Files.writeString(out.resolve("summary.md"), table);
        System.out.print(table);
    }

    private static RunResult run(Case next, Engine engine, String keys, int seconds) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include("\\." + next.benchmark() + "$")
                        .param("engine", engine.name())
                        .param("mode", next.mode().name())
                        .param("keys", keys)
                        .forks(1)
                        .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch")
                        .warmupIterations(1)
                        .warmupTime(TimeValue.milliseconds(200L * seconds))
                        .measurementIterations(1)
                        .measurementTime(TimeValue.seconds(seconds))
                        .addProfiler(Footprint.class)
                        .shouldFailOnError(true)
                        .build())
                .runSingle();
    }

    private static String row(Case next, RunResult ours, RunResult theirs) {
        double speed = ours.getPrimaryResult().getScore();
        double rivalSpeed = theirs.getPrimaryResult().getScore();
        StringBuilder row = new StringBuilder(String.format(
                Locale.ROOT,
                "| `%s` | `%s` | %,.0f | %,.0f | %.2f× |",
                next.benchmark(),
                next.mode(),
                speed,
                rivalSpeed,
                speed / rivalSpeed));
        for (String metric : List.of("offHeap", "files")) {
            row.append(String.format(
                    Locale.ROOT,
                    " %,.0f / %,.0f |",
                    ours.getSecondaryResults().get(metric).getScore(),
                    theirs.getSecondaryResults().get(metric).getScore()));
        }
        return row + "\n";
    }
}
