package dev.tidemark.work.shared;

import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The failed attempts at a drain's rows or a backfill's parents, kept until each is done.
 *
 * <pre>
 * in an index of its own   (subject)                            ->  the failures
 * among a drain's records  (4, the range of the subject's key)  ->  key: the subject; the failures
 * the failures             number: how many; keys: the times of the first and the last; text: the last error
 * </pre>
 */
public record Ledger(String name, boolean isAmongOthers) {
    private static final Key KIND = Key.of(4);

    public record Entry(Key subject, Attempts attempts, Instant firstAt, Instant lastAt) {}

    public Range rows() {
        return isAmongOthers ? Range.all().prefix(KIND) : Range.all();
    }

    Key keyOf(Key subject) {
        return isAmongOthers ? KIND.concat(Range.all().prefix(subject).toKey()) : subject;
    }

    /** Release 0.1.0 keyed a drain's records by one number, and kept no failures. */
    private Optional<IndexReader> index(StoreReader from) {
        return Rows.index(from, name)
                .filter(index -> !isAmongOthers || index.columns().size() > 1);
    }

    public Optional<Entry> get(StoreReader from, Key subject) {
        return index(from)
                .flatMap(index -> index.get(keyOf(subject)))
                .map(this::read)
                .filter(entry -> entry.subject().equals(subject));
    }

    public Stream<Entry> entries(StoreReader from) {
        return index(from)
                .map(index -> index.stream(rows()))
                .orElseGet(Stream::empty)
                .map(this::read);
    }

    public long count(StoreReader from) {
        return index(from).map(index -> index.count(rows())).orElse(0L);
    }

    public Entry read(Row row) {
        StoredValue.Reader in = StoredValue.reader(row);
        Key subject = isAmongOthers ? in.key() : row.key();
        long failures = in.number();
        Instant firstAt = in.time();
        Instant lastAt = in.time();
        return new Entry(subject, new Attempts(failures, failures, 0, in.text()), firstAt, lastAt);
    }

    public void add(Transaction tx, Key subject, Ending failure) {
        Instant now = Instant.now();
        Entry earlier = get(tx, subject).orElse(new Entry(subject, Attempts.NONE, now, now));
        Attempts all = earlier.attempts().after(failure);
        StoredValue.Writer out = isAmongOthers ? StoredValue.writer().key(subject) : StoredValue.writer();
        out.number(all.failures()).time(earlier.firstAt()).time(now).text(all.lastError());
        Index index = isAmongOthers ? tx.index(name) : tx.index(name, Rows.columns(Rows.types(subject)));
        index.put(keyOf(subject), out.toBytes());
    }

    public void remove(Transaction tx, Key subject) {
        if (tx.hasIndex(name)) {
            tx.index(name).delete(keyOf(subject));
        }
    }
}
