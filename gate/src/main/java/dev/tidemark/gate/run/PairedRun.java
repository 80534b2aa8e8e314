package dev.tidemark.gate.run;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.judge.Comparison;
import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Judge;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Verdict;
import java.util.ArrayList;
import java.util.List;

/**
 * A paired run of a fixed plan. A short screening picks the suspects. They are then judged on fresh forks alone,
 * because the forks that singled them out are biased against them.
 */
public final class PairedRun {
    public static final int DEFAULT_FORKS = 4;

    /** A suspect is judged after 1, 2 and 4 batches of fresh pairs, and each look is charged as a test. */
    private static final List<Integer> LOOKS = List.of(1, 2, 4);

    private static final int MIN_BATCH_PAIRS = 6;

    private final Pairs screening;
    private final Rules rules;
    private final int forks;

    /** Every fork ends up in {@code pairs}. An odd number of {@code forks} is rounded up, to keep the order balanced. */
    public PairedRun(Pairs pairs, Rules rules, int forks) {
        this.screening = pairs;
        this.rules = rules;
        this.forks = forks + forks % 2;
    }

    public Outcome run() {
        Comparison comparison = screen();
        List<Finding> screened = comparison.judge(true);
        int suspects = (int) screened.stream().filter(PairedRun::isSuspect).count();
        Judge judge = new Judge(rules, true, suspects * LOOKS.size());
        List<Finding> findings = new ArrayList<>();
        Pairs fresh = screening.fresh();
        for (Finding finding : screened) {
            findings.add(isSuspect(finding) ? confirm(finding.series(), fresh, judge) : finding);
        }
        screening.addAll(fresh);
        return screening.outcome(findings, comparison.notes(), rules);
    }

    private Comparison screen() {
        for (String method : screening.methods()) {
            screening.report("Round 1 of " + forks + ": " + method);
            screening.discover(method);
        }
        List<BenchmarkId> ids = screening.common();
        for (int round = 2; round <= forks; round++) {
            screening.report("Round " + round + " of " + forks);
            for (BenchmarkId id : ids) {
                screening.extend(id, round);
            }
        }
        return screening.compare(rules);
    }

    /** Half the limit is enough, so that one lucky fork cannot hide a real slowdown. */
    private static boolean isSuspect(Finding finding) {
        return finding.series().difference() > finding.limit() / 2;
    }

    private Finding confirm(Series suspect, Pairs fresh, Judge judge) {
        int batch = Math.max(MIN_BATCH_PAIRS, forks);
        for (int look = 0; ; look++) {
            int wanted = batch * LOOKS.get(look);
            fresh.report("Checking " + suspect.label() + " on " + wanted + " fresh pairs");
            fresh.extend(suspect.id(), wanted);
            Finding finding = judge.judge(measuredAgain(suspect, fresh));
            if (look == LOOKS.size() - 1 || isSettled(finding)) {
                return finding.remark().isEmpty() ? finding.withRemark("a suspect, judged on fresh forks") : finding;
            }
        }
    }

    private static boolean isSettled(Finding finding) {
        return finding.verdict() == Verdict.REGRESSION || !isSuspect(finding) || finding.high() < finding.limit();
    }

    /** The suspect's quantity in the fresh forks. A count that is no longer gated in them gives way to the time. */
    private Series measuredAgain(Series suspect, Pairs fresh) {
        List<Series> all = fresh.series(suspect.id(), rules);
        return all.stream()
                .filter(series -> series.metric().equals(suspect.metric()))
                .findFirst()
                .orElse(all.get(0));
    }
}
