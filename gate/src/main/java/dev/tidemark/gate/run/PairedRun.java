package dev.tidemark.gate.run;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.judge.Comparison;
import dev.tidemark.gate.judge.Counts;
import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Judge;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Side;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.support.BadInputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Runs two builds fork by fork, in the order base-new, new-base, so that neither drift nor going first favours a side.
 *
 * <p>A short screening picks the suspects. They are then judged on fresh forks alone, because the forks that singled
 * them out are biased against them.
 */
public final class PairedRun {
    public static final int DEFAULT_FORKS = 4;

    /** A suspect is judged after 1, 2 and 4 batches of fresh pairs, and each look is charged as a test. */
    private static final List<Integer> LOOKS = List.of(1, 2, 4);

    private static final int MIN_BATCH_PAIRS = 6;

    private final Build base;
    private final Build next;
    private final Rules rules;
    private final int pairs;
    private final Consumer<String> progress;

    /** An odd number of {@code forks} is rounded up, to keep the order balanced. */
    public PairedRun(Build base, Build next, Rules rules, int forks, Consumer<String> progress) {
        this.base = base;
        this.next = next;
        this.rules = rules;
        this.pairs = forks + forks % 2;
        this.progress = progress;
    }

    public Outcome run() {
        Comparison screening = screen();
        List<Finding> screened = screening.judge(true);
        int suspects = (int) screened.stream().filter(PairedRun::isSuspect).count();
        Judge judge = new Judge(rules, true, suspects * LOOKS.size());
        List<Finding> findings = new ArrayList<>();
        Measurements fresh = new Measurements();
        for (Finding finding : screened) {
            findings.add(isSuspect(finding) ? confirm(finding.series(), fresh, judge) : finding);
        }
        return new Outcome(base.name(), next.name(), findings, screening.notes());
    }

    private Comparison screen() {
        Measurements all = new Measurements();
        all.discover();
        for (int round = 2; round <= pairs; round++) {
            progress.accept("Round " + round + " of " + pairs);
            for (BenchmarkId id : List.copyOf(all.before.ids())) {
                all.extend(id, round);
            }
        }
        return Comparison.of(all.before, all.after, rules);
    }

    /** Half the limit is enough, so that one lucky fork cannot hide a real slowdown. */
    private static boolean isSuspect(Finding finding) {
        return finding.series().difference() > finding.limit() / 2;
    }

    private Finding confirm(Series suspect, Measurements fresh, Judge judge) {
        int batch = Math.max(MIN_BATCH_PAIRS, pairs);
        for (int look = 0; ; look++) {
            int wanted = batch * LOOKS.get(look);
            progress.accept("Checking " + suspect.label() + " on " + wanted + " fresh pairs");
            fresh.extend(suspect.id(), wanted);
            Finding finding = judge.judge(fresh.series(suspect));
            if (look == LOOKS.size() - 1 || isSettled(finding)) {
                return finding.remark().isEmpty() ? finding.withRemark("a suspect, judged on fresh forks") : finding;
            }
        }
    }

    private static boolean isSettled(Finding finding) {
        return finding.verdict() == Verdict.REGRESSION || !isSuspect(finding) || finding.high() < finding.limit();
    }

    /** Forks of both builds. For a benchmark that both can run, the i-th forks of the two sides are a pair. */
    private final class Measurements {
        private final Side before = new Side(base.name());
        private final Side after = new Side(next.name());

        /** The first round runs whole methods, as only JMH knows their modes and parameters. */
        void discover() {
            List<String> baseMethods = base.methods();
            List<String> nextMethods = next.methods();
            if (Collections.disjoint(baseMethods, nextMethods)) {
                throw nothingInCommon();
            }
            Set<String> methods = new LinkedHashSet<>(baseMethods);
            methods.addAll(nextMethods);
            for (String method : methods) {
                progress.accept("Round 1 of " + pairs + ": " + method);
                if (baseMethods.contains(method) && !discover(base, method, before)) {
                    throw failed(method);
                }
                if (nextMethods.contains(method) && !discover(next, method, after)) {
                    reportFailure(method);
                }
            }
            if (!after.ids().isEmpty() && Collections.disjoint(before.ids(), after.ids())) {
                throw nothingInCommon();
            }
        }

        private boolean discover(Build build, String method, Side side) {
            List<JmhResult> results = build.forkEach(method);
            for (JmhResult result : results) {
                if (side.get(result.id()).isEmpty()) {
                    side.add(result);
                }
            }
            return !results.isEmpty();
        }

        /** Runs pairs until there are {@code total}. A benchmark that throws in the new build is left missing. */
        void extend(BenchmarkId id, int total) {
            while (before.get(id).size() < total
                    && before.get(id).size() == after.get(id).size()) {
                boolean baseFirst = before.get(id).size() % 2 == 0;
                if (baseFirst) {
                    forkBase(id);
                    forkNext(id);
                } else {
                    forkNext(id);
                    forkBase(id);
                }
            }
        }

        private void forkBase(BenchmarkId id) {
            before.add(base.fork(id).orElseThrow(() -> failed(id.toString())));
        }

        private void forkNext(BenchmarkId id) {
            Optional<JmhResult> result = next.fork(id);
            if (result.isPresent()) {
                after.add(result.get());
            } else {
                after.remove(id);
                reportFailure(id.toString());
            }
        }

        /** The suspect's quantity in these forks. A count that is no longer gated in them gives way to the time. */
        Series series(Series suspect) {
            BenchmarkId id = suspect.id();
            return new Counts(id, before.get(id), after.get(id), rules)
                    .series(note -> {}).stream()
                            .filter(count -> count.metric().equals(suspect.metric()))
                            .findFirst()
                            .orElseGet(() -> Series.ofTime(id, before.get(id), after.get(id)));
        }
    }

    private void reportFailure(String benchmark) {
        progress.accept(next.name() + " gave no result for " + benchmark + ":\n" + next.lastOutput());
    }

    private BadInputException failed(String benchmark) {
        return new BadInputException(base.name() + " gave no result for " + benchmark
                + ", so there is nothing to compare with:\n" + base.lastOutput());
    }

    private BadInputException nothingInCommon() {
        return new BadInputException(base.name() + " and " + next.name() + " have no selected benchmark in common.");
    }
}
