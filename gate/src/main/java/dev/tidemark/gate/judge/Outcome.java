package dev.tidemark.gate.judge;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Everything that one run of the gate found, worst first. There are no drifts without a history.
 *
 * @param hasGaps whether something that was asked for has no verdict; a note says what
 */
public record Outcome(
        String baseSource,
        String nextSource,
        List<Finding> findings,
        List<Drift> drifts,
        List<String> notes,
        boolean hasGaps) {
    public Outcome {
        findings = findings.stream().sorted(Finding.WORST_FIRST).toList();
        drifts = drifts.stream()
                .sorted(Comparator.comparing(Drift::verdict).thenComparingDouble(drift -> -drift.change()))
                .toList();
    }

    public Outcome(String baseSource, String nextSource, List<Finding> findings, List<String> notes) {
        this(baseSource, nextSource, findings, List.of(), notes, false);
    }

    public Outcome with(List<Drift> moreDrifts, List<String> moreNotes) {
        return new Outcome(
                baseSource,
                nextSource,
                findings,
                Stream.concat(drifts.stream(), moreDrifts.stream()).toList(),
                Stream.concat(notes.stream(), moreNotes.stream()).toList(),
                hasGaps);
    }

    /** The same, with a sentence for each thing that should have been compared and was not. */
    public Outcome withGaps(List<String> gaps) {
        return new Outcome(baseSource, nextSource, findings, drifts, notes, hasGaps || !gaps.isEmpty())
                .with(List.of(), gaps);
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
        return new Outcome(baseSource, nextSource, findings, latest, notes, hasGaps);
    }

    /** The same, with its slowdowns taken as intended. A missing benchmark still fails. */
    public Outcome accepted() {
        return new Outcome(
                baseSource, nextSource, findings.stream().map(Finding::accepted).toList(), drifts, notes, hasGaps);
    }

    /** A run passes only if it compared something, and left out nothing. */
    public int exitCode() {
        Verdict atBest = hasGaps || comparedNothing() ? Verdict.INCONCLUSIVE : Verdict.OK;
        return Stream.concat(verdicts(), Stream.of(atBest))
                .min(Comparator.naturalOrder())
                .orElseThrow()
                .exitCode();
    }

    /** Whether no score had an earlier one to go by. A level that the user has just accepted counts as its own. */
    public boolean comparedNothing() {
        return findings.isEmpty()
                ? drifts.stream().allMatch(drift -> Double.isNaN(drift.change()))
                : findings.stream()
                        .allMatch(finding -> Double.isNaN(finding.series().difference()));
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
        String doubt = comparedNothing() ? "; nothing was compared" : hasGaps ? "; not everything was compared" : "";
        boolean failed = exitCode() == Verdict.REGRESSION.exitCode();
        return verdicts().collect(groupingBy(verdict -> verdict, TreeMap::new, counting())).entrySet().stream()
                .map(entry -> entry.getValue() + " " + entry.getKey().label()
                        + (entry.getKey() == Verdict.REGRESSION && entry.getValue() > 1 ? "s" : ""))
                .collect(joining(", ", result().toUpperCase(Locale.ROOT) + ": ", failed ? "" : doubt));
    }

    /** Beside findings, a history counts only where it objects, so that no benchmark passes twice. */
    private Stream<Verdict> verdicts() {
        return Stream.concat(
                findings.stream().map(Finding::verdict),
                drifts.stream().map(Drift::verdict).filter(verdict -> findings.isEmpty() || !verdict.passes()));
    }
}
