package dev.tidemark.internal.log;

import dev.tidemark.internal.file.DiskFile;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A log file's layout: one block, then records, each at a multiple of 8.
 *
 * <pre>
 * block    0 | "TIDE-LOG" | store id 8 |      512 | seal of the other log |
 * seal     | salt 8 | synced offset 4 | CRC32C 4 |
 * record   | mark 8 | payload length 4 | synced offset 4 | payload | CRC32C of all that 4 | padding |
 * </pre>
 *
 * The mark is the log's salt plus the record's offset. Every use of a file has a new salt, so a record from an earlier
 * one, or from another place, never replays. A synced offset says how much of the log was durable when it was written.
 * Nothing is durable before a log's first record, so there the field says where the log before it ended.
 */
final class LogFormat {
    static final int BLOCK_BYTES = 4096;
    static final int FIRST_RECORD = BLOCK_BYTES;
    static final int ALIGNMENT = 8;
    static final int SEAL = 512;
    static final int HEAD_BYTES = 16;

    private static final long MAGIC = 0x544944452D4C4F47L;
    private static final int MAX_PAYLOAD_BYTES = 16 << 20;
    private static final int SEAL_BYTES = 16;
    private static final int LENGTH = 8;
    private static final int SYNCED = 12;

    private LogFormat() {}

    static ByteBuffer label(long storeId) {
        return ByteBuffer.allocate(BLOCK_BYTES).putLong(0, MAGIC).putLong(Long.BYTES, storeId);
    }

    static boolean hasLabel(DiskFile file, long storeId) {
        ByteBuffer label = ByteBuffer.allocate(2 * Long.BYTES);
        return file.read(0, label.array()) && label.getLong() == MAGIC && label.getLong() == storeId;
    }

    static ByteBuffer seal(long salt, int syncedOffset) {
        ByteBuffer seal = ByteBuffer.allocate(SEAL_BYTES).putLong(salt).putInt(syncedOffset);
        return seal.putInt(checksum(new CRC32C(), seal, seal.position())).flip();
    }

    /** How far the log with this salt is known to have been synced, by a seal that {@code file} may hold. */
    static int sealedOffset(DiskFile file, long salt) {
        ByteBuffer found = ByteBuffer.allocate(SEAL_BYTES);
        boolean isThere = file.read(SEAL, found.array());
        int offset = found.getInt(Long.BYTES);
        return isThere && found.equals(seal(salt, offset)) ? offset : FIRST_RECORD;
    }

    static int recordBytes(int payloadBytes) {
        return (HEAD_BYTES + payloadBytes + Integer.BYTES + ALIGNMENT - 1) & -ALIGNMENT;
    }

    static long mark(long salt, int offset) {
        return salt + offset;
    }

    /** Lays a record out in {@code out}, a heap buffer, and returns that. It allocates nothing. */
    static ByteBuffer record(ByteBuffer out, CRC32C crc, long mark, int syncedOffset, ByteBuffer payload) {
        int length = payload.remaining();
        int size = recordBytes(length);
        // The padding lies within the last word.
        out.clear().limit(size).putLong(size - Long.BYTES, 0);
        out.putLong(0, mark).putInt(LENGTH, length).putInt(SYNCED, syncedOffset);
        out.put(HEAD_BYTES, payload, payload.position(), length);
        return out.putInt(HEAD_BYTES + length, checksum(crc, out, HEAD_BYTES + length));
    }

    /** The size of the record that starts with {@code head}, or 0 if none can. */
    static int sizeOf(ByteBuffer head, long salt, int offset) {
        int length = head.getInt(LENGTH);
        return head.getLong(0) == mark(salt, offset) && length >= 0 && length <= MAX_PAYLOAD_BYTES
                ? recordBytes(length)
                : 0;
    }

    static boolean isIntact(ByteBuffer record) {
        int end = HEAD_BYTES + record.getInt(LENGTH);
        return record.getInt(end) == checksum(new CRC32C(), record, end);
    }

    static int syncedOffset(ByteBuffer record) {
        return record.getInt(SYNCED);
    }

    static ByteBuffer payload(ByteBuffer record) {
        return record.slice(HEAD_BYTES, record.getInt(LENGTH));
    }

    private static int checksum(CRC32C crc, ByteBuffer buffer, int length) {
        crc.reset();
        crc.update(buffer.array(), buffer.arrayOffset(), length);
        return (int) crc.getValue();
    }
}
