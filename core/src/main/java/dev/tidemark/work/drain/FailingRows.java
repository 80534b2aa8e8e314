package dev.tidemark.work.drain;

import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.work.FailedAttempts;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredValue;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The failures of a drain's rows. They are only for people to look at, so no tick depends on them.
 *
 * <pre>
 * (4, the range of the row's key)  ->  key: the row's; the FailedAttempts
 * </pre>
 */
public final class FailingRows {
    /** In an outage every row fails, and a note for each could outgrow the rows. */
    public static final int MAX_ROWS = 1000;

    public static final Range ALL = Range.all().prefix(Key.of(4));

    private final DrainRecords records;
    /** Changes under the writer's lock. */
    private Range unswept = ALL;

    public record Noted(Key key, FailedAttempts failed) {
        public static Noted read(Row row) {
            StoredValue.Reader in = StoredValue.reader(row);
            return new Noted(in.key(), FailedAttempts.read(in));
        }
    }

    public FailingRows(DrainRecords records) {
        this.records = records;
    }

    public static Stream<Noted> all(IndexReader stored) {
        return DrainRecords.isNumbered(stored)
                ? Stream.empty()
                : stored.stream(ALL).map(Noted::read);
    }

    public static Optional<FailedAttempts> of(IndexReader stored, Key row) {
        if (DrainRecords.isNumbered(stored)) {
            return Optional.empty();
        }
        return stored.get(keyFor(row))
                .map(Noted::read)
                .filter(noted -> noted.key().equals(row))
                .map(Noted::failed);
    }

    private static Key keyFor(Key row) {
        return Key.of(4).concat(Range.all().prefix(row).toKey());
    }

    public void update(Transaction tx, Stream<Key> done, Map<Key, FailedAttempts> failures) {
        Index stored = tx.index(records.name());
        if (stored.count(ALL) > 0) {
            done.forEach(row -> stored.delete(keyFor(row)));
            sweep(stored, tx.index(records.drainedIndex()), failures.size() + 1);
        }
        failures.forEach((row, failure) -> {
            Optional<FailedAttempts> earlier = of(stored, row);
            if (earlier.isPresent() || stored.count(ALL) < MAX_ROWS) {
                StoredValue.Writer value = StoredValue.writer().key(row);
                stored.put(keyFor(row), failure.after(earlier).writeTo(value).toBytes());
            }
        });
    }

    /** Forgets rows that something other than the drain has deleted. */
    private void sweep(Index stored, IndexReader drained, int limit) {
        Page page = stored.page(unswept, limit);
        for (Row row : page.rows()) {
            if (!Rows.has(drained, Noted.read(row).key())) {
                stored.delete(row.key());
            }
            unswept = ALL.after(row.key());
        }
        if (!page.truncated()) {
            unswept = ALL;
        }
    }
}
