package dev.tidemark.kafka;

import dev.tidemark.kafka.Timers.Timer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Timers as two rows each of a key-value store.
 *
 * <pre>
 * due row:  0 | due time 8 | key  ->  0, or 1 | payload
 * key row:  1 | key               ->  due time 8
 * </pre>
 *
 * <p>A due time is big-endian with its sign bit flipped. The due row is the timer, and the key row only finds it.
 * Without transactions a crash can cut the changelog anywhere, so a due row is written after its key row and cancelled
 * before it. Then no cut leaves a timer that cannot be cancelled, and replaying the input finishes the change.
 */
final class TimerRows {
    private static final byte DUE_ROW = 0;
    private static final byte KEY_ROW = 1;
    private static final int KEY_OFFSET = 1 + Long.BYTES;
    private static final Bytes END_OF_DUE_ROWS = Bytes.wrap(new byte[] {KEY_ROW});
    private static final int READ_AHEAD_ROWS = 64;

    private final KeyValueStore<Bytes, byte[]> store;

    /** Null under exactly-once, where a row's delete commits with the handler's output. */
    private final @Nullable FiredRows fired;

    /** The earliest timers. They are read in batches, so that no iterator is open while a handler writes. */
    private final TreeMap<Bytes, byte[]> ahead = new TreeMap<>();

    /** Every timer that is not in {@code ahead} is at or above this, so an idle step reads nothing. */
    private Bytes unread = Bytes.wrap(new byte[] {DUE_ROW});

    TimerRows(KeyValueStore<Bytes, byte[]> store, @Nullable FiredRows fired) {
        this.store = store;
        this.fired = fired;
    }

    void put(byte[] key, long dueAtMs, byte @Nullable [] payload) {
        Bytes keyRow = keyRow(key);
        Bytes row = dueRow(dueAtMs, key);
        Bytes former = find(keyRow, key);
        if (!row.equals(former)) {
            if (former != null) {
                delete(former);
            }
            store.put(keyRow, Arrays.copyOfRange(row.get(), 1, KEY_OFFSET));
        }
        store.put(row, payload == null ? new byte[1] : tagged((byte) 1, payload));
        if (fired != null) {
            fired.remove(row);
        }
        if (row.compareTo(unread) < 0) {
            unread = row;
            ahead.tailMap(row).clear();
        }
    }

    boolean remove(byte[] key) {
        Bytes keyRow = keyRow(key);
        Bytes row = find(keyRow, key);
        if (row == null) {
            return false;
        }
        delete(row);
        store.put(keyRow, null);
        return true;
    }

    @Nullable
    Timer<byte[], byte[]> get(byte[] key) {
        Bytes row = find(keyRow(key), key);
        if (row == null) {
            return null;
        }
        byte[] value = store.get(row);
        return value == null ? null : decode(row, value);
    }

    /** False too while too many fired timers await a commit. */
    boolean hasDue(long now) {
        if (fired != null && fired.isFull()) {
            return false;
        }
        if (ahead.isEmpty() && mayBeDue(unread, now)) {
            readAhead(now);
        }
        return !ahead.isEmpty() && mayBeDue(ahead.firstKey(), now);
    }

    /** The earliest due time or less, without reading the store. It is {@code Long.MAX_VALUE} if no timer is left. */
    long noneDueBefore() {
        byte[] bound = (ahead.isEmpty() ? unread : ahead.firstKey()).get();
        if (bound[0] != DUE_ROW) {
            return Long.MAX_VALUE;
        }
        return bound.length == 1 ? Long.MIN_VALUE : timeAt(bound, 1);
    }

    /** Whether {@link #settle} has rows left to delete. */
    boolean awaitsCommit() {
        return fired != null && !fired.isEmpty();
    }

    /** Removes the earliest timer if it is due. */
    @Nullable
    Timer<byte[], byte[]> takeDue(long now) {
        if (!hasDue(now)) {
            return null;
        }
        Map.Entry<Bytes, byte[]> first = ahead.firstEntry();
        Bytes row = first.getKey();
        Timer<byte[], byte[]> timer = decode(row, first.getValue());
        Bytes keyRow = keyRow(timer.key());
        if (row.equals(find(keyRow, timer.key()))) { // A timer that fires again after a crash may have a successor.
            store.put(keyRow, null);
        }
        if (fired == null) {
            store.put(row, null);
        } else {
            fired.add(row);
        }
        ahead.remove(row);
        return timer;
    }

    /** Deletes the rows of the fired timers whose output Kafka has committed. */
    void settle() {
        if (fired != null) {
            fired.settle(row -> store.put(row, null));
        }
    }

    private void readAhead(long now) {
        Bytes end = END_OF_DUE_ROWS;
        try (KeyValueIterator<Bytes, byte[]> rows = store.range(unread, end)) {
            while (rows.hasNext()) {
                KeyValue<Bytes, byte[]> row = rows.next();
                if (ahead.size() == READ_AHEAD_ROWS || !mayBeDue(row.key, now)) {
                    end = row.key;
                    break;
                }
                if (fired == null || !fired.contains(row.key)) {
                    ahead.put(row.key, row.value);
                }
            }
        }
        unread = end;
    }

    private void delete(Bytes row) {
        store.put(row, null);
        ahead.remove(row);
    }

    /** The due row that a key row names. */
    private @Nullable Bytes find(Bytes keyRow, byte[] key) {
        byte[] time = store.get(keyRow);
        return time == null ? null : dueRow(timeAt(time, 0), key);
    }

    private static boolean mayBeDue(Bytes bound, long now) {
        byte[] bytes = bound.get();
        return bytes[0] == DUE_ROW && (bytes.length == 1 || timeAt(bytes, 1) <= now);
    }

    private static Timer<byte[], byte[]> decode(Bytes row, byte[] value) {
        byte[] bytes = row.get();
        return new Timer<>(
                Arrays.copyOfRange(bytes, KEY_OFFSET, bytes.length),
                timeAt(bytes, 1),
                value[0] == 0 ? null : Arrays.copyOfRange(value, 1, value.length));
    }

    private static long timeAt(byte[] bytes, int offset) {
        return ByteBuffer.wrap(bytes).getLong(offset) ^ Long.MIN_VALUE;
    }

    private static Bytes dueRow(long dueAtMs, byte[] key) {
        return Bytes.wrap(ByteBuffer.allocate(KEY_OFFSET + key.length)
                .put(DUE_ROW)
                .putLong(dueAtMs ^ Long.MIN_VALUE)
                .put(key)
                .array());
    }

    private static Bytes keyRow(byte[] key) {
        return Bytes.wrap(tagged(KEY_ROW, key));
    }

    private static byte[] tagged(byte tag, byte[] bytes) {
        return ByteBuffer.allocate(1 + bytes.length).put(tag).put(bytes).array();
    }
}
