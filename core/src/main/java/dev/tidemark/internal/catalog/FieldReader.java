package dev.tidemark.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Reads what {@link FieldWriter} writes. Throws {@code BufferUnderflowException} for a length that cannot be right. */
final class FieldReader {
    private FieldReader() {}

    static String name(ByteBuffer in) {
        return new String(bytes(in, in.get() & 0xFF), UTF_8);
    }

    static byte[] key(ByteBuffer in) {
        return bytes(in, in.getChar());
    }

    static byte[] value(ByteBuffer in) {
        return bytes(in, in.getInt());
    }

    private static byte[] bytes(ByteBuffer in, int length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
