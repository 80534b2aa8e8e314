package dev.tidemark.internal.log;

import static dev.tidemark.internal.log.LogFormat.ALIGNMENT;
import static dev.tidemark.internal.log.LogFormat.FIRST_RECORD;
import static dev.tidemark.internal.log.LogFormat.HEAD_BYTES;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.file.DiskFile;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Scans one write-ahead log through a window, so it needs no more memory than a commit. Recovery goes like this:
 *
 * <ol>
 *   <li>Read records up to the first gap, where a mark or a checksum is wrong.
 *   <li>Look for a seal or a later record which says that the gap had been synced. That is damage. Otherwise the gap is
 *       the torn tail of a crash, and what follows it is dropped.
 *   <li>Replay the second log only if it starts where the first one ends.
 * </ol>
 *
 * Salvage {@linkplain #visit goes on past every gap}. A mark ties each record to its log and its place, so none is stale.
 */
public final class LogReader {
    /** Is told the records and the gaps in order. */
    public interface Visitor {
        /** The payload is valid only during the call, which throws {@code IllegalArgumentException} if it is malformed. */
        void record(ByteBuffer payload);

        void gap(String cause);
    }

    private static final int WINDOW_BYTES = 64 << 10;

    private final DiskFile file;
    private final long salt;
    private final int capacityBytes;
    private final int readableBytes;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private int windowStart;
    private int records;
    private int end = FIRST_RECORD;
    private int previousEnd;
    private int syncedOffset = FIRST_RECORD;

    LogReader(DiskFile file, long salt, int capacityBytes) {
        this.file = file;
        this.salt = salt;
        this.capacityBytes = capacityBytes;
        readableBytes = (int) Math.min(file.length(), capacityBytes);
    }

    /** Throws unless the file is this store's log, at its full length. */
    LogReader readToFirstGap(long storeId) {
        if (readableBytes < capacityBytes) {
            throw cutShort();
        }
        if (!LogFormat.hasLabel(file, storeId)) {
            throw damaged(0, "it does not start as this store's log does");
        }
        readOn();
        return this;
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
        for (int later = nextMark(end + ALIGNMENT); later >= 0; later = nextMark(later + ALIGNMENT)) {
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
        return damaged(end, "a record that had been written is unreadable");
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
                throw damaged(offset, "a record changed while it was being read");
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

    /** Visits all that is left of both logs. A file that is missing is given as an empty one. */
    public static void visit(List<? extends DiskFile> files, long storeId, LogPlan plan, Visitor visitor) {
        LogReader first = new LogReader(files.get(plan.firstFile()), plan.firstSalt(), plan.firstBytes());
        LogReader second = new LogReader(files.get(plan.secondFile()), plan.secondSalt(), plan.secondBytes());
        ByteBuffer sequel = second.recordAt(FIRST_RECORD);
        int endOfFirst = sequel == null ? 0 : LogFormat.syncedOffset(sequel);
        first.visit(storeId, Math.max(endOfFirst, LogFormat.sealedOffset(second.file, first.salt)), visitor);
        second.visit(storeId, LogFormat.sealedOffset(first.file, second.salt), visitor);
    }

    private void visit(long storeId, int knownEnd, Visitor visitor) {
        boolean hasBrokenTail = false;
        for (int offset = nextMark(end); offset >= 0; offset = nextMark(Math.max(end, offset + ALIGNMENT))) {
            ByteBuffer record = recordAt(offset);
            hasBrokenTail = record == null;
            if (record != null) {
                if (offset > end) {
                    visitor.gap(damageAt(end, "the commits from there to byte " + offset + " are unreadable"));
                }
                try {
                    visitor.record(LogFormat.payload(record));
                } catch (IllegalArgumentException malformed) {
                    visitor.gap(damageAt(offset, "a commit is replayed only in part, as " + malformed.getMessage()));
                }
                end = offset + record.limit();
            }
        }
        if (hasBrokenTail || knownEnd > end) {
            visitor.gap(damageAt(end, "the commits from there on are unreadable"));
        } else if (readableBytes < Math.min(end + HEAD_BYTES, capacityBytes)) {
            visitor.gap(damageAt(readableBytes, "it is missing from there on, with any commits that it had"));
        } else if (capacityBytes > 0 && end == FIRST_RECORD && !LogFormat.hasLabel(file, storeId)) {
            visitor.gap(damageAt(0, "it is not this store's log, which may have had commits"));
        }
    }

    /** Where a record next seems to start, or -1. */
    private int nextMark(int from) {
        for (int offset = from; offset + ALIGNMENT <= readableBytes; ) {
            moveTo(offset, ALIGNMENT);
            byte[] bytes = window.array();
            for (int at = offset - windowStart; at + ALIGNMENT <= bytes.length; at += ALIGNMENT, offset += ALIGNMENT) {
                long mark = LogFormat.mark(salt, offset);
                // One byte settles most, and is quick even before this is compiled.
                if (bytes[at + Long.BYTES - 1] == (byte) mark && window.getLong(at) == mark) {
                    return offset;
                }
            }
        }
        return -1;
    }

    private @Nullable ByteBuffer recordAt(int offset) {
        int room = readableBytes - offset;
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
            int size = Math.min(Math.max(length, WINDOW_BYTES), readableBytes - offset);
            window = size == window.limit() ? window : ByteBuffer.allocate(size);
            windowStart = offset;
            if (!file.read(offset, window.array())) {
                throw cutShort();
            }
        }
    }

    private CorruptStoreException cutShort() {
        return damaged(file.length(), "it ends there, short of its " + capacityBytes + " bytes");
    }

    private CorruptStoreException damaged(long offset, String why) {
        return new CorruptStoreException(damageAt(offset, why));
    }

    private String damageAt(long offset, String why) {
        return file.name() + " is damaged at byte " + offset + ": " + why;
    }
}
