package dev.tidemark.gate.report;

import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.report.Chart.Point;
import dev.tidemark.gate.report.Chart.Series;
import dev.tidemark.gate.report.Table.Cell;
import dev.tidemark.gate.report.Table.Tone;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/** Results of any JMH file that are worth comparing: they share a mode, and usually a class. */
final class Family {
    private static final int MAX_LINES = 8;
    private static final int MAX_ROWS_PER_CHART = 30;
    private static final double MAX_LINEAR_SPAN = 10;
    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d{1,15})?");

    private final String title;
    private final List<JmhResult> results;
    private final Quantity quantity;
    private final boolean oneMethod;
    private final boolean oneClass;

    Family(String title, List<JmhResult> results) {
        this.title = title;
        this.results = results;
        quantity = measure(results.get(0)).quantity();
        oneClass = distinct(GeneralReport::className) == 1;
        oneMethod = results.size() > 1 && distinct(result -> result.id().name()) == 1;
    }

    List<Chart> charts() {
        Optional<Chart> lines = results.get(0).id().params().keySet().stream()
                .filter(this::isScale)
                .findFirst()
                .flatMap(this::lines);
        return lines.map(List::of).orElseGet(this::bars);
    }

    /** Whether a parameter is a number with enough values to draw a few lines against. */
    private boolean isScale(String param) {
        return oneMethod
                && results.stream()
                        .allMatch(result -> NUMBER.matcher(param(result, param)).matches())
                && distinct(result -> param(result, param)) >= 3
                && distinct(result -> label(result, param)) <= MAX_LINES;
    }

    private Optional<Chart> lines(String param) {
        ToDoubleFunction<JmhResult> x = result -> Double.parseDouble(param(result, param));
        List<Series> series = new ArrayList<>();
        for (List<JmhResult> line : GeneralReport.grouped(results, result -> label(result, param))) {
            List<Point> points = line.stream()
                    .sorted(Comparator.comparingDouble(x))
                    .map(result -> Point.of("", x.applyAsDouble(result), measure(result), ""))
                    .toList();
            series.add(new Series(label(line.get(0), param), "", false, points));
        }
        var span = results.stream().mapToDouble(x).summaryStatistics();
        boolean log = span.getMin() > 0 && span.getMax() / span.getMin() > MAX_LINEAR_SPAN;
        return Chart.of(title, log ? Chart.Kind.LOG_LINES : Chart.Kind.LINES, quantity, param, series);
    }

    private List<Chart> bars() {
        int parts = (results.size() + MAX_ROWS_PER_CHART - 1) / MAX_ROWS_PER_CHART;
        List<Chart> charts = new ArrayList<>();
        for (long part = 0; part < parts; part++) {
            List<Point> points = results
                    .subList((int) (results.size() * part / parts), (int) (results.size() * (part + 1) / parts))
                    .stream()
                    .map(result -> Point.of(label(result, ""), 0, measure(result), Chart.ACCENT))
                    .toList();
            Chart.rows(parts == 1 ? title : title + ", " + (part + 1) + " of " + parts, quantity, points)
                    .ifPresent(charts::add);
        }
        return charts;
    }

    List<Table> tables() {
        Optional<JmhResult> best = results.stream()
                .filter(result -> results.size() > 1 && measure(result).isPositive())
                .min(Comparator.comparingDouble(JmhResult::nanosPerOp));
        List<String> header =
                List.of("Benchmark", "Score", "Forks", "Time against the fastest", "Allocated", "p50", "p99", "p99.9");
        List<List<Cell>> rows =
                results.stream().map(result -> row(result, best)).toList();
        return List.of(new Table(title, header, rows).withoutEmptyColumns(), secondaries());
    }

    private List<Cell> row(JmhResult result, Optional<JmhResult> best) {
        Measure score = measure(result);
        double error =
                result.primary().error() * score.value() / result.primary().score();
        String spread =
                score.hasSpread() ? quantity.format(score.lowest()) + " – " + quantity.format(score.highest()) : "";
        return List.of(
                Cell.of(label(result, "")),
                Cell.of(score.text(), Double.isFinite(error) ? "± " + quantity.format(error) : ""),
                Cell.of(Integer.toString(score.forks().size()), spread),
                best.map(fastest -> against(result, fastest)).orElse(Cell.EMPTY),
                secondary(result, "gc.alloc.rate.norm"),
                secondary(result, "p0.50"),
                secondary(result, "p0.99"),
                secondary(result, "p0.999"));
    }

    private Cell against(JmhResult result, JmhResult fastest) {
        if (result.equals(fastest)) {
            return new Cell("fastest", "", Tone.GOOD);
        }
        Optional<Ratio> ratio = quantity == Quantity.OPERATIONS
                ? Ratio.of(measure(fastest), measure(result))
                : Ratio.of(measure(result), measure(fastest));
        return ratio.map(slower -> Cell.of(slower.text(), slower.range())).orElse(Cell.EMPTY);
    }

    private static Cell secondary(JmhResult result, String name) {
        return result.secondary(name)
                .map(metric -> Cell.of(Measure.of(metric).text()))
                .orElse(Cell.EMPTY);
    }

    private Table secondaries() {
        List<List<Cell>> rows = new ArrayList<>();
        for (JmhResult result : results) {
            Cell label = Cell.of(label(result, ""));
            result.secondaries()
                    .forEach((name, metric) -> rows.add(List.of(
                            label,
                            Cell.of(name),
                            Cell.of(Quantity.NUMBER.format(metric.score()) + " " + metric.unit()))));
        }
        return new Table("Secondary metrics: " + title, List.of("Benchmark", "Metric", "Score"), rows, true);
    }

    /** What tells a result from the others, apart from one parameter. */
    private String label(JmhResult result, String omitted) {
        String method = oneClass ? GeneralReport.method(result) : result.id().shortName();
        List<String> words = new ArrayList<>(oneMethod ? List.of() : List.of(method));
        result.id().params().forEach((name, value) -> {
            if (!name.equals(omitted)) {
                words.add(name + "=" + value);
            }
        });
        if (result.id().threads() != 1) {
            words.add(result.id().threads() + " threads");
        }
        return words.isEmpty() ? method : String.join(", ", words);
    }

    private long distinct(Function<JmhResult, String> property) {
        return results.stream().map(property).distinct().count();
    }

    private static String param(JmhResult result, String name) {
        return result.id().params().getOrDefault(name, "");
    }

    private static Measure measure(JmhResult result) {
        return Measure.of(result.primary());
    }
}
