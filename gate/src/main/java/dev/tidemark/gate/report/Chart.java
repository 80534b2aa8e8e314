package dev.tidemark.gate.report;

import java.util.List;
import java.util.Optional;

/**
 * What {@code charts.js} draws.
 *
 * @param units the value axis's units, each a thousand of the one before
 * @param across the name of a line chart's horizontal axis
 */
public record Chart(
        String title, String note, Kind kind, boolean log, List<String> units, String across, List<Series> series) {
    public static final String ACCENT = "#0b7a8c";

    /** Past this span, the short bars of a linear axis could not be told apart. */
    private static final double MAX_LINEAR_SPAN = 30;

    public enum Kind {
        /** One row for each point: a bar or, since a logarithmic axis has no zero to start from, a dot. */
        ROWS,
        /** Lines over evenly spaced labels. */
        STEPS,
        LINES,
        LOG_LINES,
        /** Four series over runs: their scores, their level, its limit, and marks such as where a drift began. */
        HISTORY
    }

    /** An empty colour leaves the choice to the chart. */
    public record Series(String name, String colour, boolean dashed, List<Point> points) {}

    public record Point(String label, double x, double y, double low, double high, String text, String colour) {
        public static Point of(String label, double x, Measure measure, String colour) {
            return new Point(label, x, measure.value(), measure.lowest(), measure.highest(), measure.text(), colour);
        }
    }

    public static Optional<Chart> rows(String title, Quantity quantity, List<Point> points) {
        return of(title, Kind.ROWS, quantity, "", List.of(new Series("", ACCENT, false, points)));
    }

    /** Leaves out points without a value above zero. Empty if nothing is left to compare. */
    public static Optional<Chart> of(String title, Kind kind, Quantity quantity, String across, List<Series> all) {
        List<Series> series = all.stream()
                .map(Chart::drawable)
                .filter(line -> !line.points().isEmpty())
                .toList();
        if (series.stream().noneMatch(line -> line.points().size() > 1)) {
            return Optional.empty();
        }
        var values = series.stream()
                .flatMap(line -> line.points().stream())
                .mapToDouble(Point::y)
                .summaryStatistics();
        boolean log = values.getMax() / values.getMin() > MAX_LINEAR_SPAN;
        String better = quantity == Quantity.OPERATIONS ? "Higher is better" : "Lower is better";
        return Optional.of(
                new Chart(title, better + (log ? " · log scale" : ""), kind, log, quantity.units(), across, series));
    }

    private static Series drawable(Series line) {
        List<Point> points = line.points().stream()
                .filter(point -> point.y() > 0 && Double.isFinite(point.y()))
                .toList();
        return new Series(line.name(), line.colour(), line.dashed(), points);
    }
}
