package dev.tidemark.gate.output;

import dev.tidemark.gate.judge.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Aligned columns for a terminal. The summary comes last, where a CI log ends. */
final class TableOutput {
    private TableOutput() {}

    static String render(Outcome outcome) {
        CellText cells = new CellText(outcome);
        List<List<String>> rows = new ArrayList<>(List.of(CellText.HEADINGS));
        outcome.findings().forEach(finding -> rows.add(cells.row(finding)));
        int[] widths = IntStream.range(0, CellText.HEADINGS.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();

        List<String> lines = new ArrayList<>(List.of(line(CellText.HEADINGS, widths)));
        for (int i = 0; i < outcome.findings().size(); i++) {
            lines.add(line(rows.get(i + 1), widths));
            String remark = outcome.findings().get(i).remark();
            if (!remark.isEmpty()) {
                lines.add(" ".repeat(widths[0] + 4) + remark);
            }
        }
        lines.addAll(List.of("", CellText.LEGEND));
        outcome.notes().forEach(note -> lines.add("Note: " + CellText.oneLine(note)));
        lines.add(outcome.summary());
        return String.join("\n", lines) + "\n";
    }

    private static String line(List<String> row, int[] widths) {
        List<String> padded = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
            String cell = row.get(column);
            String padding = " ".repeat(widths[column] - cell.length());
            padded.add(CellText.isNumeric(column) ? padding + cell : cell + padding);
        }
        return String.join("  ", padded);
    }
}
