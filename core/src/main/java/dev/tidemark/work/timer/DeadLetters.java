package dev.tidemark.work.timer;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The two indexes of a queue's dead letters, which the first letter creates. The id is in the key because an identity
 * can die more than once, and the history is apart because a payload can fill a row.
 *
 * <pre>
 * letters     (identity..., id)  ->  bytes: the payload
 * histories   (id)               ->  key: (when it was given up); the History
 * </pre>
 */
public record DeadLetters(String letters, String histories) {
    static final Column ID = Column.int64("tidemark.id");

    public static DeadLetters of(String queueName) {
        return new DeadLetters(StoredName.TIMERS_DEAD.of(queueName), StoredName.TIMERS_DEAD_HISTORY.of(queueName));
    }

    public void add(Transaction tx, List<Column> identity, ScheduledTimer timer, History history, Instant now) {
        Key id = Key.of(timer.id());
        tx.index(letters, Stream.concat(identity.stream(), Stream.of(ID)).toArray(Column[]::new))
                .put(
                        timer.identity().concat(id),
                        StoredValue.writer().bytes(timer.payload()).toBytes());
        tx.index(histories, ID).put(id, historyValue(history, now));
    }

    static byte[] historyValue(History history, Instant givenUpAt) {
        return history.writeTo(StoredValue.writer().key(Key.of(givenUpAt))).toBytes();
    }

    public ScheduledTimer read(Function<String, ? extends IndexReader> indexes, Row letter) {
        StoredValue.Reader in =
                StoredValue.reader(indexes.apply(histories).get(id(letter)).orElseThrow());
        return new ScheduledTimer(
                identity(letter),
                in.key().getInstant(0),
                letter.id(),
                StoredValue.reader(letter).bytes(),
                History.read(in),
                true);
    }

    /** The letter that this timer has become, if it has. */
    public Optional<Row> find(Transaction tx, ScheduledTimer timer) {
        return tx.hasIndex(letters)
                ? tx.index(letters).get(timer.identity().concat(Key.of(timer.id())))
                : Optional.empty();
    }

    public boolean isWithin(Transaction tx, Row letter, SchedulingRange range) {
        return range.admits(() -> read(tx::index, letter).schedulingId());
    }

    /** Whether the range holds a later letter of the same identity. */
    public boolean hasNewer(Transaction tx, Row letter, SchedulingRange range) {
        IndexReader index = tx.index(letters);
        Range newer = range.rows().prefix(identity(letter)).after(letter.key());
        return Rows.firstKey(index, newer, key -> isWithin(tx, index.get(key).orElseThrow(), range))
                .isPresent();
    }

    public void remove(Transaction tx, Row letter) {
        tx.index(letters).delete(letter.key());
        tx.index(histories).delete(id(letter));
    }

    private static Key identity(Row letter) {
        return letter.key().slice(0, letter.key().size() - 1);
    }

    public static Key id(Row letter) {
        return letter.key().slice(letter.key().size() - 1, letter.key().size());
    }
}
