package dev.tidemark.gate.output;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.report.Table;
import dev.tidemark.gate.report.Table.Cell;
import dev.tidemark.gate.report.Table.Tone;
import dev.tidemark.gate.stats.Change;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The outcome's tables, for the terminal and for Markdown. The last column of each is a remark. */
final class CellText {
    private static final List<String> HEADINGS = List.of(
            "Verdict",
            "Benchmark",
            "Base",
            "New",
            "Unit",
            "Change",
            "Interval",
            "Detectable",
            "Limit",
            "Forks",
            "Remark");
    private static final List<String> DRIFT_HEADINGS =
            List.of("History", "Benchmark", "Since accepted", "Limit", "Runs", "Remark");
    static final String LEGEND = "Change is in time per operation, or in a count's own unit: + is worse in every mode. "
            + "Detectable is the smallest change that these forks could have confirmed.";

    private static final String NONE = "-";

    private final Map<String, Set<String>> namesByShortName;

    CellText(Outcome outcome) {
        namesByShortName = Stream.concat(
                        outcome.findings().stream()
                                .map(finding -> finding.series().id()),
                        outcome.drifts().stream().map(Drift::id))
                .collect(groupingBy(BenchmarkId::shortName, mapping(BenchmarkId::name, toSet())));
    }

    static boolean isNumeric(Table table, int column) {
        return column > 1 && !Set.of("Unit", "Remark").contains(table.header().get(column));
    }

    Table findings(List<Finding> findings) {
        return new Table("", HEADINGS, findings.stream().map(this::row).toList());
    }

    Table drifts(List<Drift> drifts) {
        return new Table("", DRIFT_HEADINGS, drifts.stream().map(this::row).toList());
    }

    private List<Cell> row(Finding finding) {
        Series series = finding.series();
        return List.of(
                verdict(finding.verdict()),
                name(series.id(), series.metric()),
                Cell.of(score(series.score(series.base()))),
                Cell.of(score(series.score(series.next()))),
                quoted(series.unit()),
                Cell.of(change(series, series.difference())),
                Cell.of(
                        Double.isNaN(finding.margin())
                                ? NONE
                                : change(series, finding.low()) + " to " + change(series, finding.high())),
                Cell.of(change(series, finding.detectable())),
                Cell.of(change(series, finding.limit())),
                Cell.of(series.base().size() + "/" + series.next().size()),
                Cell.of(finding.remark()));
    }

    private List<Cell> row(Drift drift) {
        return List.of(
                verdict(drift.verdict()),
                name(drift.id(), drift.metric()),
                Cell.of(Change.percent(drift.change())),
                Cell.of(Change.percent(drift.limit())),
                Cell.of(Integer.toString(drift.runs())),
                drift.remark().isEmpty() ? Cell.EMPTY : quoted(drift.remark()));
    }

    private static Cell verdict(Verdict verdict) {
        return Cell.of(verdict.passes() ? verdict.label() : verdict.name());
    }

    /** The package is left out unless two classes share a name. */
    private Cell name(BenchmarkId id, String metric) {
        boolean unique = namesByShortName.getOrDefault(id.shortName(), Set.of()).size() == 1;
        return quoted((unique ? id.shortName() : id.name()) + " (" + id.variant() + ")"
                + (metric.equals(Series.TIME) ? "" : " " + metric));
    }

    private static Cell quoted(String text) {
        return new Cell(oneLine(text), "", Tone.CODE);
    }

    private static String score(double value) {
        if (!Double.isFinite(value)) {
            return NONE;
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(4)).stripTrailingZeros();
        return Math.abs(rounded.scale()) > 9 ? rounded.toString() : rounded.toPlainString();
    }

    private static String change(Series series, double difference) {
        return series.isTime() ? Change.percent(difference) : Change.signed(difference, "");
    }

    /** Text from a result file must not start a new row or steer the terminal. */
    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }
}
