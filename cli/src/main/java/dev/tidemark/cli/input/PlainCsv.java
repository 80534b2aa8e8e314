package dev.tidemark.cli.input;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The CSV of plain files, {@code --key} and bounds: RFC 4180, less the spaces outside quotes. */
final class PlainCsv {
    private PlainCsv() {}

    static CSVFormat format(char delimiter) {
        return CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter)
                .setIgnoreSurroundingSpaces(true)
                .get();
    }

    /** Returns the first record of the text, or nothing if it has none or its quotes do not pair. */
    static Optional<List<String>> firstRecord(String text, CSVFormat format) {
        try (CSVParser parser =
                format.builder().setNullString(null).setQuoteMode(null).get().parse(new StringReader(text))) {
            return parser.stream().findFirst().map(CSVRecord::toList);
        } catch (IOException | UncheckedIOException malformed) {
            return Optional.empty();
        }
    }

    /** Returns the comma-separated parts of an argument, or nothing unless it is exactly one record. */
    static Optional<List<String>> ofArgument(String text) {
        try (CSVParser parser = format(',').parse(new StringReader(text))) {
            List<CSVRecord> records = parser.getRecords();
            return records.size() == 1 && !text.isBlank()
                    ? Optional.of(records.get(0).toList())
                    : Optional.empty();
        } catch (IOException | UncheckedIOException malformed) {
            return Optional.empty();
        }
    }
}
