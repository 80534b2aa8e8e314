package dev.tidemark.gate.output;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Verdict;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The text of each cell, shared by the table and the Markdown. */
final class CellText {
    static final List<String> HEADINGS = List.of(
            "Verdict", "Benchmark", "Base", "New", "Unit", "Change", "Interval", "Detectable", "Limit", "Forks");
    static final String LEGEND = "Change is in time per operation, or in a count's own unit: + is worse in every mode. "
            + "Detectable is the smallest change that these forks could have confirmed.";

    private static final String NONE = "-";

    private final Map<String, Set<String>> namesByShortName;

    CellText(Outcome outcome) {
        namesByShortName = outcome.findings().stream()
                .map(finding -> finding.series().id())
                .collect(groupingBy(BenchmarkId::shortName, mapping(BenchmarkId::name, toSet())));
    }

    static boolean isNumeric(int column) {
        return column > 1 && !HEADINGS.get(column).equals("Unit");
    }

    List<String> row(Finding finding) {
        Series series = finding.series();
        Verdict verdict = finding.verdict();
        return List.of(
                verdict.passes() ? verdict.label() : verdict.name(),
                name(series),
                score(series.score(series.base())),
                score(series.score(series.next())),
                oneLine(series.unit()),
                change(series, series.difference()),
                Double.isNaN(finding.margin())
                        ? NONE
                        : change(series, finding.low()) + " to " + change(series, finding.high()),
                change(series, finding.detectable()),
                change(series, finding.limit()),
                series.base().size() + "/" + series.next().size());
    }

    /** The package is left out unless two classes share a name. */
    private String name(Series series) {
        BenchmarkId id = series.id();
        boolean unique = namesByShortName.getOrDefault(id.shortName(), Set.of()).size() == 1;
        return oneLine((unique ? id.shortName() : id.name()) + " (" + id.variant() + ")"
                + (series.isTime() ? "" : " " + series.metric()));
    }

    private static String score(double value) {
        if (!Double.isFinite(value)) {
            return NONE;
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(4)).stripTrailingZeros();
        return Math.abs(rounded.scale()) > 9 ? rounded.toString() : rounded.toPlainString();
    }

    private static String change(Series series, double difference) {
        double change = series.asChange(difference);
        if (!Double.isFinite(change)) {
            return NONE;
        }
        // Adding zero turns a rounded -0.0 into +0.0.
        double rounded = Math.rint(change * 10) / 10 + 0.0;
        return String.format(Locale.ROOT, Math.abs(rounded) < 1e9 ? "%+.1f" : "%+.1e", rounded)
                + (series.isTime() ? "%" : "");
    }

    /** Text from a result file must not start a new row or steer the terminal. */
    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }
}
