package dev.tidemark.internal.delta;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one write in a delta. From its id on, it is a leaf's unpacked cell.
 *
 * <pre>
 * | place 9 bits, unused 1, key length 11, value length 11 | stamp 4 | id 8 | key | value |
 * </pre>
 *
 * The place is twice the leaf's slot for a key that lies before that slot's row, and one more for the row's own key. A
 * tombstone has the value length 2,047, the id 0 and no value. The stamp counts from the delta's first.
 */
public final class Entry {
    public static final int CELL = 8;
    public static final int KEY = CELL + Long.BYTES;

    private static final int STAMP = 4;
    private static final int TOMBSTONE = 0x7FF;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Entry() {}

    /** From what a search of the leaf returned. */
    public static int placeOf(int found) {
        return found >= 0 ? 2 * found + 1 : 2 * ~found;
    }

    public static int bytesFor(byte[] key, byte @Nullable [] value) {
        return KEY + key.length + (value == null ? 0 : value.length);
    }

    static void write(ByteBuffer out, int at, int place, int stamp, long id, byte[] key, byte @Nullable [] value) {
        out.putInt(at, (place << 23) | (key.length << 11) | (value == null ? TOMBSTONE : value.length))
                .putInt(at + STAMP, stamp)
                .putLong(at + CELL, id)
                .put(at + KEY, key);
        if (value != null) {
            out.put(at + KEY + key.length, value);
        }
    }

    public static int place(byte[] bytes, int at) {
        return (int) INT.get(bytes, at) >>> 23;
    }

    public static int keyLength(byte[] bytes, int at) {
        return ((int) INT.get(bytes, at) >>> 11) & 0x7FF;
    }

    public static boolean isTombstone(byte[] bytes, int at) {
        return ((int) INT.get(bytes, at) & TOMBSTONE) == TOMBSTONE;
    }

    public static int valueLength(byte[] bytes, int at) {
        return isTombstone(bytes, at) ? 0 : (int) INT.get(bytes, at) & TOMBSTONE;
    }

    /** Where the next entry starts. */
    public static int end(byte[] bytes, int at) {
        return at + KEY + keyLength(bytes, at) + valueLength(bytes, at);
    }

    static int stamp(byte[] bytes, int at) {
        return (int) INT.get(bytes, at + STAMP);
    }

    public static long id(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at + CELL);
    }

    public static byte[] key(byte[] bytes, int at) {
        return Arrays.copyOfRange(bytes, at + KEY, at + KEY + keyLength(bytes, at));
    }

    /** Null for a tombstone. */
    public static byte @Nullable [] value(byte[] bytes, int at) {
        return isTombstone(bytes, at)
                ? null
                : Arrays.copyOfRange(bytes, at + KEY + keyLength(bytes, at), end(bytes, at));
    }

    /** With the key that is in {@code other} from {@code from}. */
    public static int compareKey(byte[] bytes, int at, byte[] other, int from, int length) {
        return Arrays.compareUnsigned(bytes, at + KEY, at + KEY + keyLength(bytes, at), other, from, from + length);
    }
}
