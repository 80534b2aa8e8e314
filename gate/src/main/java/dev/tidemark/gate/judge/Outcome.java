package dev.tidemark.gate.judge;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Everything that one run of the gate found, worst first. There is at least one finding. */
public record Outcome(String baseSource, String nextSource, List<Finding> findings, List<String> notes) {
    public Outcome {
        findings = findings.stream().sorted(Finding.WORST_FIRST).toList();
    }

    public int exitCode() {
        return findings.get(0).verdict().exitCode();
    }

    public String result() {
        return switch (findings.get(0).verdict()) {
            case REGRESSION, MISSING -> "fail";
            case INCONCLUSIVE -> "inconclusive";
            case OK, IMPROVED, REMOVED, ADDED -> "pass";
        };
    }

    Map<Verdict, Long> tally() {
        return findings.stream().collect(groupingBy(Finding::verdict, TreeMap::new, counting()));
    }

    /** Such as {@code FAIL: 2 regressions, 7 ok}. */
    public String summary() {
        return tally().entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey().label()
                        + (entry.getKey() == Verdict.REGRESSION && entry.getValue() > 1 ? "s" : ""))
                .collect(joining(", ", result().toUpperCase(Locale.ROOT) + ": ", ""));
    }
}
