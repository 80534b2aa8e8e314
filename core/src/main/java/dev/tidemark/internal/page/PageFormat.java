package dev.tidemark.internal.page;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * What every page but the two headers ends with. All numbers in a store are big-endian.
 *
 * <pre>
 * 0        4083     4084           4092     4096
 * | body   | kind 1 | generation 8 | CRC 4  |
 * </pre>
 *
 * The CRC32C covers the bytes before it and is XORed with the page number, which catches a misdirected write. Every
 * pointer carries the generation that it expects, which catches a lost one.
 */
public final class PageFormat {
    public static final int SIZE = 4096;
    public static final int BODY_BYTES = 4083;

    static final int UNUSED = 0;
    static final int VALUE = 0xF0;
    static final int VALUE_DIRECTORY = 0xF1;
    static final int CHAIN = 0xF2;
    public static final int IMAGE = 0xF3;

    private static final int KIND = BODY_BYTES;
    private static final int GENERATION = 4084;
    private static final int CHECKSUM = 4092;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    private PageFormat() {}

    public static int kind(ByteBuffer buffer, int base) {
        return buffer.get(base + KIND) & 0xFF;
    }

    static boolean isInner(ByteBuffer buffer, int base) {
        return kind(buffer, base) > 1 && kind(buffer, base) < VALUE;
    }

    public static void setKind(ByteBuffer buffer, int base, int kind) {
        buffer.put(base + KIND, (byte) kind);
    }

    static long generation(ByteBuffer buffer, int base) {
        return buffer.getLong(base + GENERATION);
    }

    private static void setGeneration(ByteBuffer buffer, int base, long generation) {
        buffer.putLong(base + GENERATION, generation);
    }

    static void seal(ByteBuffer buffer, int base, int page, long generation) {
        setGeneration(buffer, base, generation);
        buffer.putInt(base + CHECKSUM, checksum(buffer, base, page));
    }

    private static int checksum(ByteBuffer buffer, int base, int page) {
        CRC32C crc = new CRC32C();
        crc.update(buffer.slice(base, CHECKSUM));
        return (int) crc.getValue() ^ page;
    }

    /** Takes a copy, because {@code CRC32C} on a mapping whose file was truncated kills the JVM. */
    static boolean isIntact(byte[] copy, int page) {
        CRC32C crc = new CRC32C();
        crc.update(copy, 0, CHECKSUM);
        return (int) INT.get(copy, CHECKSUM) == ((int) crc.getValue() ^ page);
    }

    /** The same for a copy off the heap. */
    static boolean isIntact(ByteBuffer copy, int base, int page) {
        return copy.getInt(base + CHECKSUM) == checksum(copy, base, page);
    }
}
