package dev.tidemark.gate.output;

import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Aligned columns for a terminal. The summary comes last, where a CI log ends. */
final class TableOutput {
    private TableOutput() {}

    static String render(Outcome outcome) {
        CellText cells = new CellText(outcome);
        List<String> lines = new ArrayList<>();
        if (!outcome.findings().isEmpty()) {
            lines.addAll(lines(cells.findings(outcome.findings())));
        }
        if (!outcome.drifts().isEmpty()) {
            lines.addAll(lines(cells.drifts(outcome.drifts())));
        }
        if (!outcome.findings().isEmpty()) {
            lines.add(CellText.LEGEND);
        }
        outcome.notes().forEach(note -> lines.add("Note: " + CellText.oneLine(note)));
        lines.add(outcome.summary());
        return String.join("\n", lines) + "\n";
    }

    /** A remark gets a line of its own, and an empty line ends the table. */
    private static List<String> lines(Table table) {
        List<List<String>> rows = new ArrayList<>(List.of(table.header()));
        table.rows().forEach(row -> rows.add(row.stream().map(Table.Cell::text).toList()));
        int remark = table.header().size() - 1;
        int[] widths = IntStream.range(0, remark)
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        List<String> lines = new ArrayList<>(List.of(line(table, table.header(), widths)));
        for (List<String> row : rows.subList(1, rows.size())) {
            lines.add(line(table, row, widths));
            if (!row.get(remark).isEmpty()) {
                lines.add(" ".repeat(widths[0] + 4) + row.get(remark));
            }
        }
        lines.add("");
        return lines;
    }

    private static String line(Table table, List<String> row, int[] widths) {
        List<String> padded = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            String padding = " ".repeat(widths[column] - cell.length());
            padded.add(CellText.isNumeric(table, column) ? padding + cell : cell + padding);
        }
        return String.join("  ", padded);
    }
}
