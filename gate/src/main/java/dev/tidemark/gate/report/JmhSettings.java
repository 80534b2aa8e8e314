package dev.tidemark.gate.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.jmh.RunSetup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What a result file itself says of how it was measured. */
public final class JmhSettings {
    private static final int MAX_VALUES = 6;

    private JmhSettings() {}

    public static Map<String, String> of(List<JmhResult> results) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("JMH", values(results, RunSetup::jmhVersion));
        facts.put("JVM", values(results, setup -> setup.vmName() + " " + setup.jdkVersion()));
        facts.put("JVM options", values(results, setup -> String.join(" ", setup.jvmArgs())));
        facts.put("Warm-up", values(results, setup -> iterations(setup.warmupIterations(), setup.warmupTime())));
        facts.put(
                "Measurement",
                values(results, setup -> iterations(setup.measurementIterations(), setup.measurementTime())));
        return facts;
    }

    private static String iterations(int count, String time) {
        return count == 0 ? "" : count + " × " + time;
    }

    private static String values(List<JmhResult> results, Function<RunSetup, String> setting) {
        List<String> values = results.stream()
                .map(result -> setting.apply(result.setup()).strip())
                .filter(value -> !value.isEmpty())
                .distinct()
                .toList();
        return values.stream().limit(MAX_VALUES).collect(joining("; "))
                + (values.size() > MAX_VALUES ? "; and " + (values.size() - MAX_VALUES) + " more" : "");
    }
}
