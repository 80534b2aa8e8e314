package dev.tidemark.gate.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.gate.report.Table.Cell;
import dev.tidemark.gate.report.Table.Tone;
import dev.tidemark.gate.support.Terminal;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes sections and tables as GitHub's Markdown, in which their text stays text. */
public final class Markdown {
    private static final Pattern SPECIAL = Pattern.compile("[\\\\`*_\\[\\]<>|&~$#]");

    private Markdown() {}

    public static String section(Section section) {
        StringBuilder text = new StringBuilder("### " + paragraph(section.title()) + paragraph(section.note()));
        for (Table table : section.tables()) {
            text.append(table.title().isEmpty() ? "" : "#### " + paragraph(table.title()));
            text.append(table(table));
        }
        return text.toString();
    }

    public static String paragraph(String text) {
        return text.isEmpty() ? "" : escape(text) + "\n\n";
    }

    public static String table(Table table) {
        if (table.header().isEmpty()) {
            return table.rows().stream()
                    .map(row -> row.stream().map(Markdown::cell).collect(joining(": ", "- ", "\n")))
                    .collect(joining("", "", "\n"));
        }
        return row(table.header().stream().map(Markdown::escape))
                + "|---".repeat(table.header().size()) + "|\n"
                + table.rows().stream()
                        .map(row -> row(row.stream().map(Markdown::cell)))
                        .collect(joining())
                + "\n";
    }

    private static String row(Stream<String> cells) {
        return cells.collect(joining(" | ", "| ", " |\n"));
    }

    private static String cell(Cell cell) {
        String text = escape(cell.text());
        boolean bold = cell.tone() == Tone.BEST || cell.tone() == Tone.BAD;
        return (bold ? "**" + text + "**" : text) + (cell.detail().isEmpty() ? "" : " (" + escape(cell.detail()) + ")");
    }

    private static String escape(String text) {
        return SPECIAL.matcher(Terminal.escape(text)).replaceAll("\\\\$0");
    }
}
