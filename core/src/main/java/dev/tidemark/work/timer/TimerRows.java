package dev.tidemark.work.timer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The two indexes of a queue's timers. Each timer has exactly one row in each, and both change in one transaction.
 *
 * <pre>
 * due      (dueAt, identity...)  ->  bytes: the payload; then a flag, if there is a History and room for the flag
 * lookup   (identity...)         ->  key: (dueAt); then the History, unless there is none
 * </pre>
 */
public record TimerRows(String due, String lookup) {
    public static final int MAX_PAYLOAD_BYTES = Index.MAX_VALUE_BYTES - StoredValue.BYTES_OVERHEAD;
    static final int MAX_IDENTITY_BYTES = Key.MAX_BYTES - Key.of(Instant.EPOCH).encodedLength();
    public static final Column DUE_AT = Column.instant("dueAt");

    public static TimerRows of(String queueName) {
        return new TimerRows(StoredName.TIMERS_DUE.of(queueName), StoredName.TIMERS_LOOKUP.of(queueName));
    }

    /** Creates the indexes, or checks their columns, through a store's or a transaction's {@code index} method. */
    public void create(IndexMaker maker, List<Column> identity) {
        if (identity.isEmpty() || identity.size() >= Key.MAX_PARTS) {
            throw new IllegalArgumentException(
                    "A timer's identity takes 1 to " + (Key.MAX_PARTS - 1) + " columns, not " + identity.size());
        }
        if (identity.stream().anyMatch(column -> column.name().equals(DUE_AT.name()))) {
            throw new IllegalArgumentException("The queue adds the column 'dueAt' itself. List the identity alone");
        }
        maker.index(lookup, identity.toArray(Column[]::new));
        maker.index(due, Stream.concat(Stream.of(DUE_AT), identity.stream()).toArray(Column[]::new));
    }

    public interface IndexMaker {
        void index(String name, Column... columns);
    }

    public Optional<ScheduledTimer> get(Function<String, ? extends IndexReader> indexes, Key identity) {
        return indexes.apply(lookup).get(identity).map(row -> timerOfLookup(indexes, row));
    }

    public ScheduledTimer timerOfLookup(Function<String, ? extends IndexReader> indexes, Row lookupRow) {
        return timer(indexes.apply(due).get(dueKey(lookupRow)).orElseThrow(), identity -> Optional.of(lookupRow));
    }

    public ScheduledTimer timerOfDue(Function<String, ? extends IndexReader> indexes, Row dueRow) {
        return timer(dueRow, identity -> indexes.apply(lookup).get(identity));
    }

    /** The flag spares a plain timer a read at a random place in the lookup. */
    private static ScheduledTimer timer(Row dueRow, Function<Key, Optional<Row>> readLookup) {
        Instant dueAt = dueRow.key().getInstant(0);
        Key identity = identity(dueRow.key());
        StoredValue.Reader value = StoredValue.reader(dueRow);
        byte[] payload = value.bytes();
        Optional<Row> lookupRow =
                value.hasMore() || payload.length == MAX_PAYLOAD_BYTES ? readLookup.apply(identity) : Optional.empty();
        History history = lookupRow
                .map(StoredValue::reader)
                .filter(in -> in.key().getInstant(0).equals(dueAt) && in.hasMore())
                .map(History::read)
                .orElseGet(() -> History.none(dueAt));
        return new ScheduledTimer(identity, dueAt, dueRow.id(), payload, history, false);
    }

    /** Checks everything before the first write, so that a caller who catches a refusal still has both rows or none. */
    public ScheduledTimer put(
            Transaction tx, Key identity, Instant dueAt, byte[] payload, History history, Removals removals) {
        if (identity.encodedLength() > MAX_IDENTITY_BYTES) {
            throw new IllegalArgumentException("A timer's identity takes at most " + MAX_IDENTITY_BYTES + " bytes, not "
                    + identity.encodedLength());
        }
        if (requireNonNull(payload, "payload").length > MAX_PAYLOAD_BYTES) {
            throw new IllegalArgumentException(
                    "A timer's payload takes at most " + MAX_PAYLOAD_BYTES + " bytes, not " + payload.length);
        }
        Key time = Key.of(requireNonNull(dueAt, "dueAt"));
        Index dueRows = tx.index(due);
        Index lookupRows = tx.index(lookup);
        StoredValue.Writer dueValue = StoredValue.writer().bytes(payload);
        StoredValue.Writer lookupValue = StoredValue.writer().key(time);
        boolean isPlain = history.equals(History.none(dueAt));
        if (!isPlain) {
            history.writeTo(lookupValue);
            if (payload.length < MAX_PAYLOAD_BYTES) {
                dueValue.flag(true);
            }
        }
        Key key = time.concat(identity);
        long id = dueRows.put(key, dueValue.toBytes());
        byte[] lookupBytes = lookupValue.toBytes();
        // Most timers without a history are new, and then one descent both finds that out and writes.
        if (!isPlain || lookupRows.putIfAbsent(identity, lookupBytes).isEmpty()) {
            removals.note();
            lookupRows
                    .get(identity)
                    .map(TimerRows::dueKey)
                    .filter(old -> !old.equals(key))
                    .ifPresent(dueRows::delete);
            lookupRows.put(identity, lookupBytes);
        }
        return new ScheduledTimer(identity, dueAt, id, payload.clone(), history, false);
    }

    /** Whether the timer of a lookup row is within the range's id bounds. It reads no payload. */
    public boolean isWithin(Transaction tx, Row lookupRow, SchedulingRange range) {
        StoredValue.Reader in = StoredValue.reader(lookupRow);
        Range dueRow = Range.all().prefix(in.key().concat(lookupRow.key()));
        long storedId = in.hasMore() ? History.read(in).schedulingId() : 0;
        return storedId != 0
                ? range.admits(() -> Math.min(storedId, lookupRow.id()))
                : tx.index(due).count(dueRow.idAbove(range.idAbove()).idAtMost(range.idAtMost())) > 0;
    }

    public boolean remove(Transaction tx, Key identity, Removals removals) {
        Optional<Row> lookupRow = tx.index(lookup).get(identity);
        if (lookupRow.isPresent()) {
            removals.note();
            tx.index(due).delete(dueKey(lookupRow.get()));
            removeLookup(tx, identity);
        }
        return lookupRow.isPresent();
    }

    /** Follows the deletion of a due row. */
    public void removeLookup(Transaction tx, Key identity) {
        tx.index(lookup).delete(identity);
    }

    /** For a due row whose lookup row was lost, and with it any history. */
    void restoreLookup(Transaction tx, Key dueKey) {
        tx.index(lookup)
                .put(
                        identity(dueKey),
                        StoredValue.writer().key(dueKey.slice(0, 1)).toBytes());
    }

    /** Whether a due row was written with a history. One with the largest payload has no room to say. */
    static boolean hasHistory(Row dueRow) {
        StoredValue.Reader value = StoredValue.reader(dueRow);
        return value.bytes().length == MAX_PAYLOAD_BYTES || value.hasMore();
    }

    public static Key identity(Key dueKey) {
        return dueKey.slice(1, dueKey.size());
    }

    public static Range dueBy(Instant now) {
        return Range.all().through(Key.of(now));
    }

    public static Key dueKey(Row lookupRow) {
        return StoredValue.reader(lookupRow).key().concat(lookupRow.key());
    }
}
