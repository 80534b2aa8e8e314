package dev.tidemark.gate.jmh;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The JVM and the JMH settings behind a result, such as {@code result.setup().jdkVersion()}. What the file does not
 * record is empty or 0: JMH wrote no versions or JVM fields before 1.19.
 *
 * @param jvm the path of the java command
 * @param forks as configured; {@link Metric#forks()} has those that ran
 * @param warmupTime as JMH prints it, such as {@code 500 ms}
 */
public record RunSetup(
        String jmhVersion,
        String jdkVersion,
        String vmName,
        String vmVersion,
        String jvm,
        List<String> jvmArgs,
        int forks,
        int warmupIterations,
        String warmupTime,
        int measurementIterations,
        String measurementTime,
        int measurementBatchSize) {
    private static final Pattern DURATION = Pattern.compile("(\\d+) (\\w+)");

    /** The JDK's version and its virtual machine. */
    public String jdk() {
        return String.join(" ", jdkVersion, vmName, vmVersion).strip();
    }

    /** The length of a measured iteration; NaN for single shots, and if the file does not say. */
    public double measurementNanos() {
        Matcher parts = DURATION.matcher(measurementTime);
        if (!parts.matches()) {
            return Double.NaN;
        }
        return ScoreUnit.parse(parts.group(2) + "/op")
                .map(unit -> unit.toNanosPerOp(Double.parseDouble(parts.group(1))))
                .orElse(Double.NaN);
    }
}
