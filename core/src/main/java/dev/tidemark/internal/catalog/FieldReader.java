package dev.tidemark.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.tree.KeyBytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Reads what {@link FieldWriter} writes. Throws {@code BufferUnderflowException} for a length that cannot be right. */
public final class FieldReader {
    private FieldReader() {}

    static String name(ByteBuffer in) {
        return new String(bytes(in, in.get() & 0xFF), UTF_8);
    }

    static byte[] key(ByteBuffer in) {
        return bytes(in, in.getChar());
    }

    /** Throws {@code IllegalArgumentException} unless a row can have it. */
    public static byte[] rowKey(ByteBuffer in) {
        byte[] key = key(in);
        if (key.length == 0 || key.length > KeyBytes.MAX_LENGTH) {
            throw new IllegalArgumentException("it has a key of " + key.length + " bytes");
        }
        return key;
    }

    public static byte[] value(ByteBuffer in) {
        return bytes(in, in.getInt());
    }

    static byte[] bytes(ByteBuffer in, int length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
