package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.KeyBytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * An immutable selection of rows by key and by id, with a direction. Every call narrows it, except {@link #reversed}
 * and {@link #anyId}.
 *
 * <p>A bound with fewer parts than the index's key compares on those parts alone, so {@code through(Key.of(now))}
 * includes {@code (now, "ada")}. Bounds are in key order whatever the direction: {@code from} is always the low end.
 *
 * <pre>{@code
 * Range cleanup = Range.all().before(Key.of(cutoff)).idAtMost(jobs.lastId());
 * jobs.deleteRange(cleanup);
 * }</pre>
 */
public final class Range {
    static final long ANY_INDEX = 0;

    private static final int KEPT_BYTES = 64;
    private static final int MAX_REMEMBERED_KEYS = 32;
    private static final Range ALL = new Range(Bounds.ALL, 0, false, ANY_INDEX);

    /** A call that narrowed the range by a key, and those before it. */
    private record Call(
            BiFunction<Range, Key, Range> method,
            Key key,
            int count,
            @Nullable Call earlier) {}

    final Bounds bounds;
    /** The types of the longest bound. */
    final long types;
    /** The only index that takes this range, if it came from a page. */
    final long indexId;

    private final boolean isReversed;
    /** For {@link #mapKeys}. Null if there was none, or if the calls are not all known. */
    private final @Nullable Call lastCall;

    Range(Bounds bounds, long types, boolean isReversed, long indexId) {
        this(bounds, types, isReversed, indexId, null);
    }

    private Range(Bounds bounds, long types, boolean isReversed, long indexId, @Nullable Call lastCall) {
        this.lastCall = lastCall;
        this.bounds = bounds;
        this.types = types;
        this.isReversed = isReversed;
        this.indexId = indexId;
    }

    /** Every row, in ascending order. */
    public static Range all() {
        return ALL;
    }

    /** Only keys at or above {@code key}. */
    public Range from(Key key) {
        long joined = typesWith(key);
        return narrowed(bounds.from(key.bytes), joined, Range::from, key);
    }

    /** Only keys above {@code key}. */
    public Range after(Key key) {
        long joined = typesWith(key);
        return narrowed(bounds.from(KeyBytes.after(key.bytes)), joined, Range::after, key);
    }

    /** Only keys at or below {@code key}. */
    public Range through(Key key) {
        long joined = typesWith(key);
        return narrowed(bounds.before(KeyBytes.after(key.bytes)), joined, Range::through, key);
    }

    /** Only keys below {@code key}. */
    public Range before(Key key) {
        long joined = typesWith(key);
        return narrowed(bounds.before(key.bytes), joined, Range::before, key);
    }

    /** Only keys whose first columns equal {@code key}. Whole columns match, so {@code "ad"} is no prefix of "ada". */
    public Range prefix(Key key) {
        return from(key).through(key);
    }

    /** Only rows last written when {@link IndexReader#lastId} was at most {@code id}. */
    public Range idAtMost(long id) {
        return withIds(bounds.withIds(0, id));
    }

    /** Only rows written after {@link IndexReader#lastId} was {@code id}. */
    public Range idAbove(long id) {
        return withIds(bounds.withIds(id, Long.MAX_VALUE));
    }

    /** The same keys, with no bound on ids. */
    public Range anyId() {
        return withIds(new Bounds(bounds.low(), bounds.high(), 0, Long.MAX_VALUE));
    }

    /** The same rows in the opposite order. */
    public Range reversed() {
        return new Range(bounds, types, !isReversed, indexId, lastCall);
    }

    /**
     * The range that the same calls would have made with each key replaced. It is for an index that stores its keys in
     * another form, which need not keep their order.
     *
     * @throws IllegalArgumentException if its bounds on keys came from saved bytes, a page or a report, or from more than
     *     32 keys, where a {@link #prefix} counts twice
     */
    public Range mapKeys(UnaryOperator<Key> replacement) {
        requireNonNull(replacement, "replacement");
        if (lastCall == null && hasKeyBounds()) {
            throw new IllegalArgumentException("The range no longer knows the keys that bound it. Make it from"
                    + " Range.all(), with at most " + MAX_REMEMBERED_KEYS + " keys");
        }
        Range mapped = new Range(Bounds.ALL.withIds(bounds.idAbove(), bounds.idAtMost()), 0, isReversed, indexId);
        for (Call call = lastCall; call != null; call = call.earlier) {
            mapped = call.method.apply(mapped, replacement.apply(call.key));
        }
        return mapped;
    }

    private boolean hasKeyBounds() {
        return types != 0 || bounds.hasLow() || bounds.hasHigh();
    }

    /** Whether the order is descending. */
    public boolean isReversed() {
        return isReversed;
    }

    /** Whether the range would select a row with this whole key and id. */
    public boolean contains(Key key, long id) {
        typesWith(key);
        return bounds.contains(key.bytes, id);
    }

    private Range withIds(Bounds changed) {
        return new Range(changed, types, isReversed, indexId, lastCall);
    }

    /** Forgets the calls once they are many, so that a range which is narrowed in a loop does not grow. */
    private Range narrowed(Bounds narrower, long newTypes, BiFunction<Range, Key, Range> method, Key key) {
        int count = lastCall == null ? 0 : lastCall.count;
        boolean isKnown = count == 0 ? !hasKeyBounds() : count < MAX_REMEMBERED_KEYS;
        return new Range(
                narrower, newTypes, isReversed, indexId, isKnown ? new Call(method, key, count + 1, lastCall) : null);
    }

    private long typesWith(Key key) {
        if (KeyTypes.startsWith(requireNonNull(key, "key").types, types)) {
            return key.types;
        }
        if (KeyTypes.startsWith(types, key.types)) {
            return types;
        }
        throw new IllegalArgumentException("The key " + key + " has the types " + KeyTypes.describe(key.types)
                + ", but the range is over " + KeyTypes.describe(types));
    }

    /** A stable, checksummed form, so that a delayed cleanup survives a restart. */
    public byte[] toBytes() {
        // | reversed 1 | index id 8, or 0 | types 8 | bounds |
        return Envelope.seal(Envelope.RANGE, 1 + 2 * Long.BYTES + bounds.storedBytes(), out -> {
            out.put((byte) (isReversed ? 1 : 0)).putLong(indexId).putLong(types);
            bounds.writeTo(out);
        });
    }

    /**
     * The bounds as a key of {@code (bytes, bytes, int64, int64)}, for keeping a row per range: the low and the high
     * bound on keys, then on ids. Each part sorts as its bound does, save that the middle of a bound of over 128 bytes
     * is replaced by its checksum. The key takes at most 600 bytes, and leaves out the direction.
     */
    public Key toKey() {
        return Key.of(abridged(bounds.low()), abridged(bounds.high()), bounds.idAbove(), bounds.idAtMost());
    }

    /** Keeps the end too, since that is the part of a bound that moves. */
    private static byte[] abridged(byte[] bound) {
        if (bound.length <= 2 * KEPT_BYTES) {
            return bound;
        }
        int tailBytes = KEPT_BYTES / 2 + bound.length % (KEPT_BYTES / 2);
        CRC32C middle = new CRC32C();
        middle.update(bound, KEPT_BYTES, bound.length - KEPT_BYTES - tailBytes);
        return ByteBuffer.allocate(KEPT_BYTES + Integer.BYTES + tailBytes)
                .put(bound, 0, KEPT_BYTES)
                .putInt((int) middle.getValue())
                .put(bound, bound.length - tailBytes, tailBytes)
                .array();
    }

    /**
     * The range that {@link #toBytes} saved.
     *
     * @throws IllegalArgumentException if the bytes are not a saved range, or are damaged
     */
    public static Range fromBytes(byte[] stored) {
        requireNonNull(stored, "stored");
        try {
            ByteBuffer in = Envelope.open(Envelope.RANGE, stored);
            byte direction = in.get();
            long indexId = in.getLong();
            long types = in.getLong();
            Bounds bounds = Bounds.readFrom(in);
            if (in.hasRemaining() || (direction & ~1) != 0 || !KeyTypes.isValid(types) || bounds.idAbove() < 0) {
                throw new IllegalArgumentException("it is malformed");
            }
            return new Range(bounds, types, direction == 1, indexId);
        } catch (IllegalArgumentException | BufferUnderflowException bad) {
            String why = Objects.requireNonNullElse(bad.getMessage(), "it is malformed");
            throw new IllegalArgumentException("These bytes are not a saved range: " + why, bad);
        }
    }

    @Override
    @SuppressWarnings("exports")
    public boolean equals(@Nullable Object other) {
        return other instanceof Range that
                && bounds.equals(that.bounds)
                && types == that.types
                && isReversed == that.isReversed
                && indexId == that.indexId;
    }

    @Override
    public int hashCode() {
        return Objects.hash(bounds, types, isReversed, indexId);
    }

    /** For diagnosis. Key bounds show as their encoded bytes. */
    @Override
    public String toString() {
        HexFormat hex = HexFormat.of();
        return "Range[all"
                + (bounds.hasLow() ? ", from 0x" + hex.formatHex(bounds.low()) : "")
                + (bounds.hasHigh() ? ", before 0x" + hex.formatHex(bounds.high()) : "")
                + (bounds.idAbove() > 0 ? ", id above " + bounds.idAbove() : "")
                + (bounds.idAtMost() < Long.MAX_VALUE ? ", id at most " + bounds.idAtMost() : "")
                + (isReversed ? ", reversed]" : "]");
    }
}
