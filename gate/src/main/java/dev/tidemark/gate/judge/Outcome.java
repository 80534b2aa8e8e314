package dev.tidemark.gate.judge;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Everything that one run of the gate found, worst first. There are no drifts without a history. */
public record Outcome(
        String baseSource, String nextSource, List<Finding> findings, List<Drift> drifts, List<String> notes) {
    public Outcome {
        findings = findings.stream().sorted(Finding.WORST_FIRST).toList();
        drifts = drifts.stream()
                .sorted(Comparator.comparing(Drift::verdict).thenComparingDouble(drift -> -drift.change()))
                .toList();
    }

    public Outcome(String baseSource, String nextSource, List<Finding> findings, List<String> notes) {
        this(baseSource, nextSource, findings, List.of(), notes);
    }

    public Outcome with(List<Drift> moreDrifts, List<String> moreNotes) {
        return new Outcome(
                baseSource,
                nextSource,
                findings,
                Stream.concat(drifts.stream(), moreDrifts.stream()).toList(),
                Stream.concat(notes.stream(), moreNotes.stream()).toList());
    }

    /** The same, with the history's later word on some times in place of its first. */
    public Outcome revised(List<Drift> later) {
        List<Drift> latest = drifts.stream()
                .map(first -> later.stream()
                        .filter(again ->
                                again.id().equals(first.id()) && again.metric().equals(first.metric()))
                        .findFirst()
                        .orElse(first))
                .toList();
        return new Outcome(baseSource, nextSource, findings, latest, notes);
    }

    /** The same, with its slowdowns taken as intended. A missing benchmark still fails. */
    public Outcome accepted() {
        return new Outcome(
                baseSource, nextSource, findings.stream().map(Finding::accepted).toList(), drifts, notes);
    }

    public int exitCode() {
        return verdicts().min(Comparator.naturalOrder()).map(Verdict::exitCode).orElse(0);
    }

    public String result() {
        return switch (exitCode()) {
            case 0 -> "pass";
            case 1 -> "fail";
            default -> "inconclusive";
        };
    }

    /** Such as {@code FAIL: 2 regressions, 7 ok}. */
    public String summary() {
        return verdicts().collect(groupingBy(verdict -> verdict, TreeMap::new, counting())).entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey().label()
                        + (entry.getKey() == Verdict.REGRESSION && entry.getValue() > 1 ? "s" : ""))
                .collect(joining(", ", result().toUpperCase(Locale.ROOT) + ": ", ""));
    }

    /** Beside findings, a history counts only where it objects, so that no benchmark passes twice. */
    private Stream<Verdict> verdicts() {
        return Stream.concat(
                findings.stream().map(Finding::verdict),
                drifts.stream().map(Drift::verdict).filter(verdict -> findings.isEmpty() || !verdict.passes()));
    }
}
