package dev.tidemark.gate.report;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A table of plain text, which each format escapes for itself. The first column names the row.
 *
 * @param folded whether a page shows only its title until it is opened
 */
public record Table(String title, List<String> header, List<List<Cell>> rows, boolean folded) {
    public enum Tone {
        PLAIN,
        GOOD,
        BAD,
        BEST,
        /** Other people's text, set as code, where it can neither link nor mention anyone. */
        CODE
    }

    /** A value, with a lesser remark such as its range. */
    public record Cell(String text, String detail, Tone tone) {
        public static final Cell EMPTY = of("");

        public static Cell of(String text) {
            return of(text, "");
        }

        public static Cell of(String text, String detail) {
            return new Cell(text, detail, Tone.PLAIN);
        }
    }

    public Table(String title, List<String> header, List<List<Cell>> rows) {
        this(title, header, rows, false);
    }

    /** Names and their values, without a header, and without the names that have no value. */
    public static Table facts(Map<String, String> facts) {
        List<List<Cell>> rows = facts.entrySet().stream()
                .filter(fact -> !fact.getValue().isBlank())
                .map(fact -> List.of(Cell.of(fact.getKey()), Cell.of(fact.getValue())))
                .toList();
        return new Table("", List.of(), rows);
    }

    public Table withoutEmptyColumns() {
        List<Integer> kept = IntStream.range(0, header.size())
                .filter(column -> rows.stream().anyMatch(row -> !row.get(column).equals(Cell.EMPTY)))
                .boxed()
                .toList();
        return new Table(
                title,
                kept.stream().map(header::get).toList(),
                rows.stream().map(row -> kept.stream().map(row::get).toList()).toList(),
                folded);
    }
}
