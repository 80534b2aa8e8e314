package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.shared.Attempts;
import dev.tidemark.work.shared.Ledger;
import java.time.Instant;

/**
 * How a drain's row or a backfill's parent has failed, kept until it is done. Times are by the system's clock. A
 * failure that a full disk had no room to note is not counted.
 *
 * <pre>{@code
 * DrainReader.of(store, "mailer").failing(50).forEach(row -> show(row.key(), row.failed().orElseThrow().lastError()));
 * }</pre>
 *
 * @param count how often its handler, or its handler's writes, threw
 * @param lastError the first 500 characters of the last exception and its causes
 */
public record FailedAttempts(long count, Instant firstAt, Instant lastAt, String lastError) {
    /** Refuses nulls. */
    public FailedAttempts {
        requireNonNull(firstAt, "firstAt");
        requireNonNull(lastAt, "lastAt");
        requireNonNull(lastError, "lastError");
    }

    static FailedAttempts of(Ledger.Entry entry) {
        Attempts attempts = entry.attempts();
        return new FailedAttempts(attempts.failures(), entry.firstAt(), entry.lastAt(), attempts.lastError());
    }
}
