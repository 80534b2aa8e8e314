package dev.tidemark.work;

import dev.tidemark.Key;
import dev.tidemark.work.shared.StoredValue;
import dev.tidemark.work.timer.History;
import java.time.Instant;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * How a drain's row or a backfill's parent has failed, kept until it is done. Times are by the system's clock. A
 * failure that a full disk had no room to note is not counted. The components are the stored fields, in order.
 *
 * <pre>{@code
 * DrainReader.of(store, "mailer").failing(50).forEach(row -> show(row.key(), row.failed().orElseThrow().lastError()));
 * }</pre>
 *
 * @param count how often its handler, or its handler's writes, threw
 * @param lastError the first 500 characters of the last exception and its causes
 */
public record FailedAttempts(long count, Instant firstAt, Instant lastAt, String lastError) {
    private static final int MAX_CAUSES = 5;

    /** One failure, just now. */
    public static FailedAttempts of(Throwable cause) {
        Instant now = Instant.now();
        return new FailedAttempts(1, now, now, History.brief(describe(cause)));
    }

    public static String describe(Throwable failure) {
        StringJoiner text = new StringJoiner(", caused by ");
        Throwable cause = failure;
        for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
            text.add(cause.toString());
        }
        return text.toString();
    }

    public FailedAttempts after(Optional<FailedAttempts> earlier) {
        return earlier.map(before -> new FailedAttempts(before.count + count, before.firstAt, lastAt, lastError))
                .orElse(this);
    }

    public StoredValue.Writer writeTo(StoredValue.Writer out) {
        return out.number(count).key(Key.of(firstAt)).key(Key.of(lastAt)).text(lastError);
    }

    public static FailedAttempts read(StoredValue.Reader in) {
        return new FailedAttempts(in.number(), in.key().getInstant(0), in.key().getInstant(0), in.text());
    }
}
