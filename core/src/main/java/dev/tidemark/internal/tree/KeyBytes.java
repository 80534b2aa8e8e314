package dev.tidemark.internal.tree;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Keys as the tree sees them: byte strings in unsigned order. */
@SuppressWarnings("MutablePublicArray")
public final class KeyBytes {
    public static final int MAX_LENGTH = 1024;

    /** Below every key. */
    public static final byte[] START = {};

    /** Above every key. */
    public static final byte[] END = new byte[MAX_LENGTH + 1];

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    static {
        Arrays.fill(END, (byte) 0xFF);
    }

    private KeyBytes() {}

    public static long getLong(byte[] bytes, int offset) {
        return (long) LONG.get(bytes, offset);
    }

    public static void putLong(byte[] bytes, int offset, long value) {
        LONG.set(bytes, offset, value);
    }

    /** Eight bytes from {@code offset}, with zeros from {@code length} on. */
    static long window(byte[] key, int length, int offset) {
        if (offset + Long.BYTES <= length) {
            return getLong(key, offset);
        }
        long window = 0;
        for (int i = offset; i < length; i++) {
            window |= (key[i] & 0xFFL) << (56 - 8 * (i - offset));
        }
        return window;
    }

    /** The lowest string above every key that starts with {@code prefix}. */
    public static byte[] after(byte[] prefix) {
        for (int last = prefix.length - 1; last >= 0; last--) {
            if (prefix[last] != (byte) 0xFF) {
                byte[] bound = Arrays.copyOf(prefix, last + 1);
                bound[last]++;
                return bound;
            }
        }
        return END;
    }

    /** The shortest string that is above {@code lower} and at most {@code upper}. */
    static byte[] separator(byte[] lower, byte[] upper) {
        return Arrays.copyOf(upper, Arrays.mismatch(lower, upper) + 1);
    }

    public static byte[] min(byte[] a, byte[] b) {
        return Arrays.compareUnsigned(a, b) <= 0 ? a : b;
    }

    public static byte[] max(byte[] a, byte[] b) {
        return Arrays.compareUnsigned(a, b) >= 0 ? a : b;
    }
}
