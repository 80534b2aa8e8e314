package dev.tidemark.work.timer;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    public void add(Transaction tx, List<Column> identity, Timer letter) {
        Key id = Key.of(letter.id());
        tx.index(letters, Stream.concat(identity.stream(), Stream.of(ID)).toArray(Column[]::new))
                .put(keyOf(letter), StoredValue.ofBytes(letter.payload(), false));
        tx.index(histories, ID).put(id, historyValue(letter.history(), letter.dueAt()));
    }

    static byte[] historyValue(History history, Instant givenUpAt) {
        return history.writeTo(StoredValue.writer().time(givenUpAt)).toBytes();
    }

    public Timer read(StoreReader from, Row letter) {
        StoredValue.Reader in =
                StoredValue.reader(from.index(histories).get(id(letter)).orElseThrow());
        Key identity = letter.key().slice(0, letter.key().size() - 1);
        return new Timer(
                identity,
                in.time(),
                letter.id(),
                StoredValue.reader(letter).view(),
                History.read(in).ofRow(letter.id()));
    }

    /** The letter that this timer has become, if it has. */
    public @Nullable Timer find(Transaction tx, Timer timer) {
        return Rows.index(tx, letters)
                .flatMap(index -> index.get(keyOf(timer)))
                .map(row -> read(tx, row))
                .orElse(null);
    }

    /** Whether the range holds a later letter of the same identity. */
    public boolean hasNewer(Transaction tx, Timer letter, SchedulingRange range) {
        IndexReader index = tx.index(letters);
        Range newer = range.rows().prefix(letter.identity()).after(keyOf(letter));
        return Rows.firstKey(
                        index,
                        newer,
                        key -> range.admits(read(tx, index.get(key).orElseThrow())))
                .isPresent();
    }

    public boolean remove(Transaction tx, Timer letter) {
        tx.index(histories).delete(Key.of(letter.id()));
        return tx.index(letters).delete(keyOf(letter));
    }

    private static Key keyOf(Timer letter) {
        return letter.identity().concat(Key.of(letter.id()));
    }

    public static Key id(Row letter) {
        return letter.key().slice(letter.key().size() - 1, letter.key().size());
    }
}
