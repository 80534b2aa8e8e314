package dev.tidemark.internal.log;

import static dev.tidemark.internal.log.LogFormat.ALIGNMENT;
import static dev.tidemark.internal.log.LogFormat.FIRST_RECORD;
import static dev.tidemark.internal.log.LogFormat.HEAD_BYTES;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.file.DiskFile;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The records of one log, up to its first gap. It reads through a window, so it needs no more memory than a commit. */
public final class LogReader {
    private static final int WINDOW_BYTES = 64 << 10;

    private final DiskFile file;
    private final long salt;
    private final int capacityBytes;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private int windowStart;
    private int records;
    private int end = FIRST_RECORD;
    private int previousEnd;
    private int syncedOffset = FIRST_RECORD;

    LogReader(DiskFile file, long storeId, long salt, int capacityBytes) {
        this.file = file;
        this.salt = salt;
        this.capacityBytes = capacityBytes;
        if (file.length() < capacityBytes) {
            throw cutShort();
        }
        if (!LogFormat.hasLabel(file, storeId)) {
            throw LogFormat.damaged(file, 0, "it does not start as this store's log does");
        }
        readOn();
    }

    /** A writer in another process may have added records since the last call. */
    private void readOn() {
        window = ByteBuffer.allocate(0);
        for (ByteBuffer record = recordAt(end); record != null; record = recordAt(end)) {
            if (records++ == 0) {
                previousEnd = LogFormat.syncedOffset(record);
            } else {
                syncedOffset = Math.max(syncedOffset, LogFormat.syncedOffset(record));
            }
            end += record.limit();
        }
    }

    /** Throws unless the gap can be the torn tail of a crash: neither a seal nor a later record says that it was synced. */
    LogReader requireNoneLost(DiskFile sealFile) {
        syncedOffset = Math.max(syncedOffset, LogFormat.sealedOffset(sealFile, salt));
        for (int later = nextMark(end + ALIGNMENT); later < capacityBytes; later = nextMark(later + ALIGNMENT)) {
            ByteBuffer record = recordAt(later);
            syncedOffset = Math.max(syncedOffset, record == null ? 0 : LogFormat.syncedOffset(record));
        }
        int vouchedFor = syncedOffset;
        if (vouchedFor > end) {
            readOn();
        }
        if (vouchedFor > end) {
            throw lostAtEnd();
        }
        return this;
    }

    /** Whether this log goes on where {@code earlier} ends. That is synced first, so a gap in it can be damage too. */
    boolean follows(LogReader earlier) {
        if (previousEnd > earlier.end) {
            earlier.readOn();
        }
        boolean follows = records > 0 && previousEnd == earlier.end;
        if (!follows && syncedOffset > FIRST_RECORD) {
            throw earlier.lostAtEnd();
        }
        return follows;
    }

    CorruptStoreException lostAtEnd() {
        return LogFormat.damaged(file, end, "a record that had been written is unreadable");
    }

    int end() {
        return end;
    }

    public int recordBytes() {
        return end - FIRST_RECORD;
    }

    public int records() {
        return records;
    }

    /** Each payload is valid only during its call, which throws {@code IllegalArgumentException} if it is malformed. */
    public void forEach(Consumer<ByteBuffer> action) {
        for (int offset = FIRST_RECORD, number = 1; offset < end; number++) {
            ByteBuffer record = recordAt(offset);
            if (record == null) {
                throw LogFormat.damaged(file, offset, "a record changed while it was being read");
            }
            offset += record.limit();
            try {
                action.accept(LogFormat.payload(record));
            } catch (IllegalArgumentException malformed) {
                throw new CorruptStoreException(
                        file.name() + " is damaged at record " + number + ": " + malformed.getMessage(), malformed);
            }
        }
    }

    private int nextMark(int from) {
        int offset = from;
        while (offset < capacityBytes) {
            moveTo(offset, Long.BYTES);
            byte[] bytes = window.array();
            for (int at = offset - windowStart; at < bytes.length; at += ALIGNMENT, offset += ALIGNMENT) {
                long mark = LogFormat.mark(salt, offset);
                // One byte settles most, and is quick even before this is compiled.
                if (bytes[at + Long.BYTES - 1] == (byte) mark && window.getLong(at) == mark) {
                    return offset;
                }
            }
        }
        return offset;
    }

    private @Nullable ByteBuffer recordAt(int offset) {
        int room = capacityBytes - offset;
        int size = room < HEAD_BYTES ? 0 : LogFormat.sizeOf(bytesAt(offset, HEAD_BYTES), salt, offset);
        if (size == 0 || size > room) {
            return null;
        }
        // This may read the head again, and a writer in another process may have reused the log since.
        ByteBuffer record = bytesAt(offset, size);
        return LogFormat.sizeOf(record, salt, offset) == size && LogFormat.isIntact(record) ? record : null;
    }

    private ByteBuffer bytesAt(int offset, int length) {
        moveTo(offset, length);
        return window.slice(offset - windowStart, length);
    }

    private void moveTo(int offset, int length) {
        if (offset < windowStart || offset + length > windowStart + window.limit()) {
            int size = Math.min(Math.max(length, WINDOW_BYTES), capacityBytes - offset);
            window = size == window.limit() ? window : ByteBuffer.allocate(size);
            windowStart = offset;
            if (!file.read(offset, window.array())) {
                throw cutShort();
            }
        }
    }

    private CorruptStoreException cutShort() {
        return LogFormat.damaged(file, file.length(), "it ends there, short of its " + capacityBytes + " bytes");
    }
}
