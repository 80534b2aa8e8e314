package dev.tidemark.gate.output;

import static java.util.stream.Collectors.joining;

import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A comment for a pull request. Text from the results is set as code, so it cannot link, mention or add markup. */
final class MarkdownOutput {
    private static final Pattern BACKTICKS = Pattern.compile("`+");
    private static final List<Integer> QUOTED_COLUMNS =
            List.of(CellText.HEADINGS.indexOf("Benchmark"), CellText.HEADINGS.indexOf("Unit"));

    private MarkdownOutput() {}

    static String render(Outcome outcome) {
        CellText cells = new CellText(outcome);
        List<Finding> changed = outcome.findings().stream()
                .filter(finding -> finding.verdict() != Verdict.OK)
                .toList();
        List<Finding> unchanged = outcome.findings().stream()
                .filter(finding -> finding.verdict() == Verdict.OK)
                .toList();

        List<String> blocks = new ArrayList<>(List.of("### Benchmark gate " + outcome.summary()));
        if (!changed.isEmpty()) {
            blocks.add(table(changed, cells));
        }
        if (!unchanged.isEmpty()) {
            blocks.add("<details><summary>" + unchanged.size() + " ok</summary>");
            blocks.add(table(unchanged, cells));
            blocks.add("</details>");
        }
        blocks.add(CellText.LEGEND);
        outcome.notes().forEach(note -> blocks.add("Note: " + code(CellText.oneLine(note))));
        return String.join("\n\n", blocks) + "\n";
    }

    private static String table(List<Finding> findings, CellText cells) {
        List<String> alignments = IntStream.range(0, CellText.HEADINGS.size())
                .mapToObj(column -> CellText.isNumeric(column) ? "--:" : "---")
                .toList();
        return line(CellText.HEADINGS, "Remark") + "\n" + line(alignments, "---") + "\n"
                + findings.stream().map(finding -> row(finding, cells)).collect(joining("\n"));
    }

    private static String row(Finding finding, CellText cells) {
        List<String> row = new ArrayList<>(cells.row(finding));
        QUOTED_COLUMNS.forEach(column -> row.set(column, code(row.get(column)).replace("|", "\\|")));
        return line(row, finding.remark());
    }

    private static String line(List<String> row, String last) {
        return "| " + String.join(" | ", row) + " | " + last + " |";
    }

    private static String code(String text) {
        int longestRun = BACKTICKS
                .matcher(text)
                .results()
                .mapToInt(run -> run.end() - run.start())
                .max()
                .orElse(0);
        String fence = "`".repeat(longestRun + 1);
        String padding = longestRun > 0 || text.isEmpty() ? " " : "";
        return fence + padding + text + padding + fence;
    }
}
