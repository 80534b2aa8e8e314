package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.file.Damage;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.version.PinnedVersion;
import dev.tidemark.internal.version.Reading;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The fastest way through a range: it allocates nothing per row. One thread uses it at a time, and it can be sent
 * anywhere in its range again and again with {@link #seek}.
 *
 * <pre>{@code
 * try (Snapshot snapshot = store.snapshot(); Cursor cursor = snapshot.cursor("events", Range.all())) {
 *   while (cursor.next()) {
 *     total += cursor.valueLong(0);
 *   }
 * }
 * }</pre>
 *
 * Reading when the cursor is not on a row throws {@code IllegalStateException}, and reading outside the value throws
 * {@code IndexOutOfBoundsException}. A {@linkplain Transaction#cursor transaction's cursor} keeps the key and id of a row
 * that the transaction then rewrites or deletes, and throws {@code IllegalStateException} for its value.
 */
public final class Cursor implements AutoCloseable {
    /** These two are a snapshot's. */
    private final @Nullable PinnedVersion version;

    private final @Nullable Reading reading;
    /** This is a transaction's. */
    private final @Nullable TransactionCursor live;

    private final Schema schema;
    private final RowCursor rows;
    private final boolean isReversed;
    /** How many columns at the start of the key are int64, and so lie at known offsets. */
    private final int leadingLongs;

    private byte[] scratch = KeyBytes.START;

    Cursor(PinnedVersion version, Schema schema, Range range) {
        this(version, version.startReading(), schema, range);
    }

    private Cursor(PinnedVersion version, Reading reading, Schema schema, Range range) {
        this(
                version,
                reading,
                null,
                schema,
                reading.view(schema.definition()).cursor(schema.boundsOf(range), range.isReversed(), reading),
                range);
    }

    Cursor(TransactionCursor live, Range range) {
        this(null, null, live, live.schema, live.rows, range);
    }

    private Cursor(
            @Nullable PinnedVersion version,
            @Nullable Reading reading,
            @Nullable TransactionCursor live,
            Schema schema,
            RowCursor rows,
            Range range) {
        this.version = version;
        this.reading = reading;
        this.live = live;
        this.schema = schema;
        this.rows = rows;
        isReversed = range.isReversed();
        leadingLongs = Math.min(RowCursor.DIRECT_WORDS, KeyTypes.shared(schema.types(), KeyTypes.ALL_INT64));
    }

    /** Moves to the next row in the range's order, and returns false if there is none. */
    public boolean next() {
        if (version == null) {
            return requireNonNull(live).next();
        }
        version.requireOpen();
        try {
            return rows.next();
        } catch (CorruptStoreException damage) {
            throw Damage.inIndex(damage, schema.name());
        }
    }

    /**
     * Moves to just before the first row at or past {@code key} in the range's order. A key with fewer parts compares
     * on those alone. The cursor never leaves its range.
     */
    public void seek(Key key) {
        rows.requireOpen();
        if (version == null) {
            requireNonNull(live).requireOpen();
        } else {
            version.requireOpen();
        }
        byte[] bytes = schema.prefixBytesOf(key);
        rows.seek(isReversed ? KeyBytes.after(bytes) : bytes);
    }

    /** The row's id. */
    public long id() {
        return rows.id();
    }

    /** An {@code int64} column of the row's key, counting from 0. */
    public long keyLong(int column) {
        if (column >= 0 && column < leadingLongs) {
            return KeyEncoding.int64(rows.keyWord(column));
        }
        return KeyEncoding.int64(rows.keyArray(), offsetOf(column, KeyTypes.INT64));
    }

    /** An {@code instant} column of the row's key. */
    public Instant keyInstant(int column) {
        return KeyEncoding.instant(rows.keyArray(), offsetOf(column, KeyTypes.INSTANT));
    }

    /** A {@code uuid} column of the row's key. */
    public UUID keyUuid(int column) {
        return KeyEncoding.uuid(rows.keyArray(), offsetOf(column, KeyTypes.UUID));
    }

    /** A {@code text} column of the row's key, as a new string. */
    public String keyText(int column) {
        return KeyEncoding.text(rows.keyArray(), offsetOf(column, KeyTypes.TEXT));
    }

    /**
     * Puts a {@code bytes} column of the row's key, or the UTF-8 of a {@code text} one, at the start of {@code target}, and
     * returns its length. {@link Key#MAX_BYTES} is room for any.
     */
    public int copyKey(int column, byte[] target) {
        requireNonNull(target, "target");
        boolean isText =
                column >= 0 && column < Key.MAX_PARTS && KeyTypes.code(schema.types(), column) == KeyTypes.TEXT;
        int offset = offsetOf(column, isText ? KeyTypes.TEXT : KeyTypes.BYTES);
        return KeyEncoding.unescape(rows.keyArray(), offset, target);
    }

    private int offsetOf(int column, int typeCode) {
        Key.requireType(schema.types(), column, typeCode);
        return KeyEncoding.offsetOf(schema.types(), column, rows.keyArray());
    }

    /** The length of the row's value. */
    public int valueLength() {
        return live == null || live.hasValueAtHand() ? rows.valueLength() : live.readLarge(rows::valueLength);
    }

    /** Eight bytes of the value, big-endian. */
    public long valueLong(int offset) {
        return live == null || live.hasValueAtHand()
                ? rows.valueLong(offset)
                : live.readLarge(() -> rows.valueLong(offset));
    }

    /** Copies {@code length} bytes of the value, from {@code offset}. */
    public void copyValue(int offset, byte[] target, int targetOffset, int length) {
        requireNonNull(target, "target");
        if (live == null || live.hasValueAtHand()) {
            rows.copyValue(offset, target, targetOffset, length);
        } else {
            live.readLarge(() -> {
                rows.copyValue(offset, target, targetOffset, length);
                return target;
            });
        }
    }

    /** Puts the whole value in {@code target}, or throws {@code BufferOverflowException} and puts nothing. */
    public void copyValue(ByteBuffer target) {
        int room = requireNonNull(target, "target").remaining();
        int length = valueLength();
        if (length > room) {
            throw new BufferOverflowException();
        }
        if (scratch.length == 0) {
            scratch = new byte[4096];
        }
        for (int done = 0; done < length; done += scratch.length) {
            int count = Math.min(scratch.length, length - done);
            copyValue(done, scratch, 0, count);
            target.put(scratch, 0, count);
        }
    }

    /** A copy of the row's key. This allocates. */
    public Key key() {
        return new Key(schema.types(), rows.key());
    }

    /** A copy of the whole row. This allocates. */
    public Row row() {
        byte[] value = live == null || live.hasValueAtHand() ? rows.value() : live.readLarge(rows::value);
        return new Row(schema.types(), rows.key(), rows.id(), value);
    }

    /** Ends the cursor, but not its snapshot or transaction. Closing again does nothing. */
    @Override
    public void close() {
        rows.close();
        if (reading != null) {
            reading.finish();
        }
    }
}
