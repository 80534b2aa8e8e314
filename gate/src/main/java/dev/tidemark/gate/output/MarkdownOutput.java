package dev.tidemark.gate.output;

import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.report.Markdown;
import dev.tidemark.gate.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A comment for a pull request. Text from the results is set as code, so it cannot link, mention or add markup. */
final class MarkdownOutput {
    private MarkdownOutput() {}

    static String render(Outcome outcome) {
        CellText cells = new CellText(outcome);
        List<String> blocks = new ArrayList<>(List.of("### Benchmark gate " + outcome.summary()));
        blocks.addAll(tables(outcome.findings(), Finding::verdict, cells::findings, " ok"));
        blocks.addAll(tables(outcome.drifts(), Drift::verdict, cells::drifts, " ok in the history"));
        if (!outcome.findings().isEmpty()) {
            blocks.add(CellText.LEGEND);
        }
        outcome.notes().forEach(note -> blocks.add("Note: " + Markdown.code(CellText.oneLine(note))));
        return String.join("\n\n", blocks) + "\n";
    }

    /** What changed, and then the rest, folded. */
    private static <T> List<String> tables(
            List<T> rows, Function<T, Verdict> verdict, Function<List<T>, Table> table, String folded) {
        List<T> changed =
                rows.stream().filter(row -> verdict.apply(row) != Verdict.OK).toList();
        List<T> unchanged =
                rows.stream().filter(row -> verdict.apply(row) == Verdict.OK).toList();
        List<String> blocks = new ArrayList<>();
        if (!changed.isEmpty()) {
            blocks.add(text(table.apply(changed)));
        }
        if (!unchanged.isEmpty()) {
            blocks.add("<details><summary>" + unchanged.size() + folded + "</summary>");
            blocks.add(text(table.apply(unchanged)));
            blocks.add("</details>");
        }
        return blocks;
    }

    private static String text(Table table) {
        return Markdown.table(table, column -> CellText.isNumeric(table, column))
                .stripTrailing();
    }
}
