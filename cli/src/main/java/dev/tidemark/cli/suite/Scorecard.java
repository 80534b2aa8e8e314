package dev.tidemark.cli.suite;

import dev.tidemark.gate.report.Measure;
import dev.tidemark.gate.report.Quantity;
import dev.tidemark.gate.report.Ratio;
import dev.tidemark.gate.report.Section;
import dev.tidemark.gate.report.Table;
import dev.tidemark.gate.report.Table.Cell;
import dev.tidemark.gate.report.Table.Tone;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A table of targets, and whether a run reached each. The measured value decides, not its range. */
final class Scorecard {
    record Rivals(String name, Predicate<String> stores) {
        static final Rivals ALL = new Rivals("the fastest peer", Stores::isPeer);
        static final Rivals ORDERED = new Rivals("the fastest ordered peer", Stores::isOrderedPeer);
        static final Rivals LMDB = new Rivals("LMDB", "lmdb"::equals);
        static final Rivals ROCKSDB = new Rivals("RocksDB", "rocksdb"::equals);
        static final Rivals BASELINE = new Rivals("the baseline", Stores.BASELINE::equals);
        static final Rivals SAFE_LMDB = new Rivals("crash-safe LMDB", Stores.SAFE_LMDB::equals);
    }

    record Outcome(Cell measured, boolean met, boolean withinNoise) {
        Cell verdict() {
            return new Cell(met ? "met" : "missed", withinNoise ? "within noise" : "", met ? Tone.GOOD : Tone.BAD);
        }
    }

    private final List<List<Cell>> rows = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private final List<List<Cell>> unmeasured = new ArrayList<>();

    Section section(String title, SuiteResults suite) {
        long met = outcomes.stream().filter(Outcome::met).count();
        String note = met + " met, " + (outcomes.size() - met) + " missed"
                + (unmeasured.isEmpty() ? "" : ", " + unmeasured.size() + " not measured")
                + ". The targets are set at " + Quantity.count(SuiteResults.TARGET_ROWS) + " rows"
                + (suite.rows() == SuiteResults.TARGET_ROWS || suite.rows() == 0
                        ? "."
                        : ", but this run is judged at " + Quantity.count(suite.rows()) + ", so it only hints at them.")
                + " \"Within noise\" means that the range reaches both sides of the target.";
        Table measured = new Table("", List.of("Benchmark", "Target", "Measured", "Result"), rows);
        Table others = new Table("Not measured in this run", List.of("Benchmark", "Target"), unmeasured, true);
        return new Section(title, note, List.of(), List.of(measured, others));
    }

    void faster(String name, Optional<Contest> contest, double factor, Rivals rivals) {
        String goal = factor == 1 ? "faster than " : Quantity.number(factor) + "× as fast as ";
        add(
                name,
                goal + rivals.name(),
                contest.flatMap(found -> found.lead(rivals.stores()))
                        .map(lead -> atLeast(
                                lead.ratio(),
                                factor == 1 ? Math.nextUp(factor) : factor,
                                Stores.name(lead.rival()) + ", ")));
    }

    static Outcome atLeast(Ratio ratio, double factor, String remark) {
        return new Outcome(Cell.of(ratio.text(), remark + ratio.range()), ratio.value() >= factor, ratio.spans(factor));
    }

    void atMost(String name, double factor, String base, Optional<Ratio> measured) {
        add(
                name,
                "within " + Quantity.number(factor) + "× of " + base,
                measured.map(ratio -> new Outcome(
                        Cell.of(ratio.text(), ratio.range()), ratio.value() <= factor, ratio.spans(factor))));
    }

    void bytes(String name, String goal, Optional<Measure> measured, double limit) {
        add(name, goal, measured.map(bytes -> new Outcome(Cell.of(bytes.text()), bytes.value() <= limit, false)));
    }

    void add(String name, String goal, Optional<Outcome> outcome) {
        if (outcome.isEmpty()) {
            unmeasured.add(List.of(Cell.of(name), Cell.of(goal)));
            return;
        }
        outcomes.add(outcome.get());
        rows.add(List.of(
                Cell.of(name),
                Cell.of(goal),
                outcome.get().measured(),
                outcome.get().verdict()));
    }

    /** Adds a figure that is only to be shown. */
    void publish(String name, String goal, Cell measured) {
        rows.add(List.of(Cell.of(name), Cell.of(goal), measured, Cell.of("published")));
    }

    /** Of Tidemark's figures in two contests. */
    static Optional<Ratio> ratio(Optional<Contest> above, Optional<Contest> below) {
        return above.flatMap(Contest::ours)
                .flatMap(top -> below.flatMap(Contest::ours).flatMap(bottom -> Ratio.of(top, bottom)));
    }
}
