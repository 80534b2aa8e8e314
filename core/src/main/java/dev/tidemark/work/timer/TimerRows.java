package dev.tidemark.work.timer;

import dev.tidemark.Column;
import dev.tidemark.Cursor;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
    static final Column DUE_AT = Column.instant("dueAt");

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

    public @Nullable Timer get(StoreReader from, Key identity) {
        return from.index(lookup)
                .get(identity)
                .map(row -> timerOfLookup(from, row))
                .orElse(null);
    }

    public Timer timerOfLookup(StoreReader from, Row lookupRow) {
        Row dueRow = from.index(due).get(dueKey(lookupRow)).orElseThrow();
        return timer(dueRow.key(), dueRow.id(), StoredValue.reader(dueRow).view(), Optional.of(lookupRow));
    }

    public Timer timerOfDue(StoreReader from, Row dueRow) {
        ByteBuffer payload = StoredValue.reader(dueRow).view();
        boolean hasHistory = hasHistory(payload.remaining(), dueRow.value().length);
        return timer(dueRow.key(), dueRow.id(), payload, lookUpIf(hasHistory, from, dueRow.key()));
    }

    /** The timer that a cursor on the due rows is at, without its payload. */
    public Timer peek(StoreReader from, Cursor dueRow) {
        byte[] length = new byte[Integer.BYTES];
        dueRow.copyValue(StoredValue.BYTES_OVERHEAD - length.length, length, 0, length.length);
        boolean hasHistory = hasHistory(ByteBuffer.wrap(length).getInt(), dueRow.valueLength());
        Key key = dueRow.key();
        return timer(key, dueRow.id(), Timer.UNREAD, lookUpIf(hasHistory, from, key));
    }

    /** As {@link #get}, without the payload. */
    public @Nullable Timer peek(Transaction tx, Key identity) {
        Optional<Row> lookupRow = tx.index(lookup).get(identity);
        if (lookupRow.isEmpty()) {
            return null;
        }
        Key key = dueKey(lookupRow.get());
        try (Cursor dueRow = tx.cursor(due, Range.all().prefix(key))) {
            return dueRow.next() ? timer(key, dueRow.id(), Timer.UNREAD, lookupRow) : null;
        }
    }

    /** The flag spares a plain timer a read at a random place in the lookup. The largest payload has no room for it. */
    static boolean hasHistory(int payloadBytes, int valueBytes) {
        return valueBytes > StoredValue.BYTES_OVERHEAD + payloadBytes || payloadBytes == MAX_PAYLOAD_BYTES;
    }

    private Optional<Row> lookUpIf(boolean hasHistory, StoreReader from, Key dueKey) {
        return hasHistory ? from.index(lookup).get(identity(dueKey)) : Optional.empty();
    }

    private static Timer timer(Key dueKey, long rowId, ByteBuffer payload, Optional<Row> lookupRow) {
        Instant dueAt = dueKey.getInstant(0);
        History history = lookupRow
                .map(StoredValue::reader)
                .filter(in -> in.time().equals(dueAt) && in.hasMore())
                .map(History::read)
                .orElseGet(() -> History.fresh(dueAt, "", 0));
        return new Timer(identity(dueKey), dueAt, rowId, payload, history.ofRow(rowId));
    }

    /**
     * Writes a timer in place of any with its identity, and returns it as written. It checks everything before the first
     * write, so that a caller who catches a refusal still has both rows or none.
     */
    public Timer put(Transaction tx, Timer timer, Consumer<Key> beforeReplacing) {
        Key identity = timer.identity();
        int payloadBytes = timer.payload().remaining();
        if (identity.encodedLength() > MAX_IDENTITY_BYTES) {
            throw new IllegalArgumentException("A timer's identity takes at most " + MAX_IDENTITY_BYTES + " bytes, not "
                    + identity.encodedLength());
        }
        if (payloadBytes > MAX_PAYLOAD_BYTES) {
            throw new IllegalArgumentException(
                    "A timer's payload takes at most " + MAX_PAYLOAD_BYTES + " bytes, not " + payloadBytes);
        }
        Key time = Key.of(timer.dueAt());
        Index dueRows = tx.index(due);
        Index lookupRows = tx.index(lookup);
        StoredValue.Writer lookupValue = StoredValue.writer().key(time);
        boolean isPlain = timer.history().equals(History.fresh(timer.dueAt(), "", 0));
        byte[] dueBytes = StoredValue.ofBytes(timer.payload(), !isPlain && payloadBytes < MAX_PAYLOAD_BYTES);
        Key key = time.concat(identity);
        long id = dueRows.put(key, dueBytes);
        byte[] lookupBytes = (isPlain ? lookupValue : timer.history().writeTo(lookupValue)).toBytes();
        // Most timers without a history are new, and then one descent both finds that out and writes.
        if (!isPlain || lookupRows.putIfAbsent(identity, lookupBytes).isEmpty()) {
            beforeReplacing.accept(identity);
            lookupRows
                    .get(identity)
                    .map(TimerRows::dueKey)
                    .filter(old -> !old.equals(key))
                    .ifPresent(dueRows::delete);
            lookupRows.put(identity, lookupBytes);
        }
        ByteBuffer payload = ByteBuffer.wrap(dueBytes).slice(StoredValue.BYTES_OVERHEAD, payloadBytes);
        return new Timer(identity, timer.dueAt(), id, payload, timer.history().ofRow(id));
    }

    /** Deletes a timer unless its row has been rewritten, and returns whether it did. */
    public boolean remove(Transaction tx, Timer timer) {
        boolean isSame = tx.index(due).delete(timer.dueKey(), timer.rowId());
        if (isSame) {
            tx.index(lookup).delete(timer.identity());
        }
        return isSame;
    }

    /** For a due row whose lookup row was lost, and with it any history. */
    void restoreLookup(Transaction tx, Key dueKey) {
        tx.index(lookup)
                .put(
                        identity(dueKey),
                        StoredValue.writer().key(dueKey.slice(0, 1)).toBytes());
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
