package dev.tidemark.cli.store;

import dev.tidemark.Index;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.cli.input.RowWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Iterator;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** Writes rows that import reads back unchanged: {@code tidemark export store jobs > jobs.jsonl}. */
@Command(
        name = "export",
        sortOptions = false,
        description = {
            "Writes an index to standard output as JSON Lines.",
            "Import reads it back to the same keys and values, with the --key that stats shows."
        })
public final class ExportCommand extends RangeCommand {
    @Override
    void execute(Index index, Range range, Progress progress) throws IOException {
        // A read-only store stays at one commit, so the rows cannot change between pages.
        try (Writer out = new BufferedWriter(new CheckedOutput(out()));
                Stream<Row> stream = index.stream(range)) {
            RowWriter writer = new RowWriter(index.columns(), out);
            for (Iterator<Row> rows = stream.iterator(); rows.hasNext(); progress.addRow()) {
                writer.writeLine(rows.next());
            }
        }
    }
}
