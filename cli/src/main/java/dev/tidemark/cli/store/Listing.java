package dev.tidemark.cli.store;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A summary and then rows, which all have the same fields. They are written as they come, so there can be any number.
 *
 * @param limit the most rows to write
 */
record Listing(Fields summary, Stream<Fields> rows, long limit) {
    /** A longer table starts again, with its headings. */
    private static final int ROWS_ALIGNED_TOGETHER = 1000;

    /** A wider cell pushes the rest of its own row aside, and no other. */
    private static final int MAX_COLUMN_WIDTH = 72;

    void writeJson(Writer out) throws IOException {
        String head = summary.json();
        out.write(head.substring(0, head.length() - 1) + (summary.cells().isEmpty() ? "" : ",") + "\"rows\":[");
        Iterator<Fields> left = rows.iterator();
        for (long written = 0; written < limit && left.hasNext(); written++) {
            out.write(written == 0 ? "\n" : ",\n");
            out.write(left.next().json());
        }
        out.write("\n],\"truncated\":" + left.hasNext() + "}\n");
    }

    void writeTable(Writer out) throws IOException {
        for (Map.Entry<String, String> field : summary.cells().entrySet()) {
            out.write(field.getKey() + ": " + field.getValue() + "\n");
        }
        out.write(summary.cells().isEmpty() ? "" : "\n");
        Iterator<Fields> left = rows.iterator();
        out.write(left.hasNext() ? "" : "Nothing to list.\n");
        for (long written = 0; written < limit && left.hasNext(); written += ROWS_ALIGNED_TOGETHER) {
            writeAligned(out, nextLines(left, Math.min(ROWS_ALIGNED_TOGETHER, limit - written)));
        }
        out.write(left.hasNext() ? "More follow. Raise --limit to see them.\n" : "");
    }

    private static List<List<String>> nextLines(Iterator<Fields> left, long most) {
        List<List<String>> lines = new ArrayList<>();
        while (lines.size() <= most && left.hasNext()) {
            Map<String, String> cells = left.next().cells();
            if (lines.isEmpty()) {
                lines.add(cells.keySet().stream()
                        .map(name -> name.toUpperCase(Locale.ROOT))
                        .toList());
            }
            lines.add(List.copyOf(cells.values()));
        }
        return lines;
    }

    private static void writeAligned(Writer out, List<List<String>> lines) throws IOException {
        int[] widths = new int[lines.get(0).size() - 1];
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], width(line.get(column)));
            }
        }
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                out.write(line.get(column) + " ".repeat(widths[column] - width(line.get(column)) + 2));
            }
            out.write(line.get(widths.length) + "\n");
        }
    }

    private static int width(String cell) {
        return Math.min(MAX_COLUMN_WIDTH, cell.codePointCount(0, cell.length()));
    }
}
