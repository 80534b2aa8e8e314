package dev.tidemark.gate.history;

import java.text.Normalizer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;

/**
 * One line of a history, field for field.
 *
 * @param tidemarkHistory the version of the format
 * @param commit empty if it is not known
 * @param accepted whether its scores are the new level
 * @param baseBuild a paired run's base: its commit, or else its jar's fingerprint; empty for result files
 * @param newBuild the same for its new side
 */
public record Run(
        int tidemarkHistory,
        String time,
        String commit,
        String machine,
        boolean accepted,
        String baseBuild,
        String newBuild,
        List<Score> results) {
    public static final int FORMAT = 1;

    private static final int SHORT_COMMIT = 10;

    /** Also as other tools rewrite it, with an offset such as +01:00 or +0100. */
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[XXX][XX][X]")
            .toFormatter(Locale.ROOT);

    public Run {
        time = OffsetDateTime.parse(time.replace(' ', 'T'), TIME).toInstant().toString();
        machine = Normalizer.normalize(machine.strip(), Normalizer.Form.NFC);
        results = List.copyOf(results);
        if (!baseBuild.isEmpty()
                && results.stream()
                        .anyMatch(score ->
                                score.baseNanos().size() != score.nanos().size())) {
            throw new IllegalArgumentException("a paired run needs as many base forks as new ones");
        }
    }

    boolean paired() {
        return !baseBuild.isEmpty();
    }

    Instant instant() {
        return Instant.parse(time);
    }

    String shortCommit() {
        return commit.replaceFirst("^(\\p{XDigit}{" + SHORT_COMMIT + "})\\p{XDigit}{30,}", "$1");
    }
}
