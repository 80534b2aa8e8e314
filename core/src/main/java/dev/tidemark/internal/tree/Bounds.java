package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Tally;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows with {@code low <= key < high} and {@code idAbove < id <= idAtMost}. Stored as:
 *
 * <pre>
 * | id above 8 | id at most 8 | length 2 | low | length 2, or 0xFFFF for no bound | high |
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent")
public record Bounds(byte[] low, byte[] high, long idAbove, long idAtMost) {
    public static final Bounds ALL = new Bounds(KeyBytes.START, KeyBytes.END, 0, Long.MAX_VALUE);

    private static final char NO_BOUND = 0xFFFF;

    public Bounds from(byte[] key) {
        return new Bounds(KeyBytes.max(low, key), high, idAbove, idAtMost);
    }

    public Bounds before(byte[] key) {
        return new Bounds(low, KeyBytes.min(high, key), idAbove, idAtMost);
    }

    public Bounds withIds(long above, long atMost) {
        return new Bounds(low, high, Math.max(idAbove, above), Math.min(idAtMost, atMost));
    }

    public boolean hasLow() {
        return low.length > 0;
    }

    public boolean hasHigh() {
        return high.length <= KeyBytes.MAX_LENGTH;
    }

    boolean limitsIds() {
        return idAbove > 0 || idAtMost < Long.MAX_VALUE;
    }

    public boolean isEmpty() {
        return idAbove >= idAtMost || Arrays.compareUnsigned(low, high) >= 0;
    }

    public boolean contains(byte[] key, long id) {
        return admits(id) && Arrays.compareUnsigned(low, key) <= 0 && Arrays.compareUnsigned(key, high) < 0;
    }

    boolean admits(long id) {
        return id > idAbove && id <= idAtMost;
    }

    boolean admitsAllIn(Tally subtree) {
        return subtree.minId > idAbove && subtree.maxId <= idAtMost;
    }

    boolean admitsNoneIn(Tally subtree) {
        return subtree.maxId <= idAbove || subtree.minId > idAtMost;
    }

    public int storedBytes() {
        return 2 * (Long.BYTES + Character.BYTES) + storedLength(low) + storedLength(high);
    }

    public void writeTo(ByteBuffer out) {
        out.putLong(idAbove).putLong(idAtMost);
        writeBound(out, low);
        writeBound(out, high);
    }

    /** Throws {@code IllegalArgumentException} or {@code BufferUnderflowException} if the bytes are not bounds. */
    public static Bounds readFrom(ByteBuffer in) {
        long idAbove = in.getLong();
        long idAtMost = in.getLong();
        return new Bounds(readBound(in), readBound(in), idAbove, idAtMost);
    }

    private static int storedLength(byte[] bound) {
        return bound.length > KeyBytes.MAX_LENGTH ? 0 : bound.length;
    }

    private static void writeBound(ByteBuffer out, byte[] bound) {
        out.putChar(bound.length > KeyBytes.MAX_LENGTH ? NO_BOUND : (char) bound.length);
        out.put(bound, 0, storedLength(bound));
    }

    private static byte[] readBound(ByteBuffer in) {
        int length = in.getChar();
        if (length == NO_BOUND) {
            return KeyBytes.END;
        }
        if (length > KeyBytes.MAX_LENGTH) {
            throw new IllegalArgumentException("a bound is " + length + " bytes long");
        }
        byte[] bound = new byte[length];
        in.get(bound);
        return bound;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bounds that
                && Arrays.equals(low, that.low)
                && Arrays.equals(high, that.high)
                && idAbove == that.idAbove
                && idAtMost == that.idAtMost;
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {low, high, idAbove, idAtMost});
    }
}
