package dev.tidemark.internal.log;

import static dev.tidemark.internal.log.LogFormat.ALIGNMENT;
import static dev.tidemark.internal.log.LogFormat.FIRST_RECORD;
import static dev.tidemark.internal.log.LogFormat.HEAD_BYTES;

import dev.tidemark.internal.file.DiskFile;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every record that is left of a log, past any gap. A mark ties each to its log and its place, so none is stale. */
public final class LogRemains {
    /** Is told the records and the gaps in order. */
    public interface Visitor {
        /** Throws {@code IllegalArgumentException} if the payload is malformed. */
        void record(ByteBuffer payload);

        void gap(String cause);
    }

    private final DiskFile file;
    private final long salt;
    private final int capacityBytes;
    private final long readableBytes;

    private LogRemains(DiskFile file, long salt, int capacityBytes) {
        this.file = file;
        this.salt = salt;
        this.capacityBytes = capacityBytes;
        readableBytes = Math.min(file.length(), capacityBytes);
    }

    /** Visits both logs. A file that is missing is given as an empty one. */
    public static void visit(List<? extends DiskFile> files, long storeId, LogPlan plan, Visitor visitor) {
        LogRemains first = new LogRemains(files.get(plan.firstFile()), plan.firstSalt(), plan.firstBytes());
        LogRemains second = new LogRemains(files.get(plan.secondFile()), plan.secondSalt(), plan.secondBytes());
        ByteBuffer sequel = second.recordAt(FIRST_RECORD);
        int endOfFirst = sequel == null ? 0 : LogFormat.syncedOffset(sequel);
        first.visit(storeId, Math.max(endOfFirst, LogFormat.sealedOffset(second.file, first.salt)), visitor);
        second.visit(storeId, LogFormat.sealedOffset(first.file, second.salt), visitor);
    }

    private void visit(long storeId, int knownEnd, Visitor visitor) {
        int end = FIRST_RECORD;
        boolean hasBrokenTail = false;
        for (int offset = nextMark(end); offset >= 0; offset = nextMark(Math.max(end, offset + ALIGNMENT))) {
            ByteBuffer record = recordAt(offset);
            hasBrokenTail = record == null;
            if (record != null) {
                if (offset > end) {
                    visitor.gap(damaged(end, "the commits from there to byte " + offset + " are unreadable"));
                }
                try {
                    visitor.record(LogFormat.payload(record));
                } catch (IllegalArgumentException malformed) {
                    visitor.gap(damaged(offset, "a commit is replayed only in part, as " + malformed.getMessage()));
                }
                end = offset + record.limit();
            }
        }
        if (hasBrokenTail || knownEnd > end) {
            visitor.gap(damaged(end, "the commits from there on are unreadable"));
        } else if (readableBytes < Math.min(end + HEAD_BYTES, capacityBytes)) {
            visitor.gap(damaged(readableBytes, "it is missing from there on, with any commits that it had"));
        } else if (capacityBytes > 0 && end == FIRST_RECORD && !LogFormat.hasLabel(file, storeId)) {
            visitor.gap(damaged(0, "it is not this store's log, which may have had commits"));
        }
    }

    /** Where a record next seems to start, or -1. Most follow at once, so the search starts small. */
    private int nextMark(int from) {
        int offset = from;
        for (int wanted = ALIGNMENT; offset + ALIGNMENT <= readableBytes; wanted = 64 << 10) {
            ByteBuffer window = bytesAt(offset, (int) Math.min(wanted, readableBytes - offset));
            for (; window.remaining() >= ALIGNMENT; offset += ALIGNMENT) {
                if (window.getLong() == LogFormat.mark(salt, offset)) {
                    return offset;
                }
            }
        }
        return -1;
    }

    private @Nullable ByteBuffer recordAt(int offset) {
        long room = readableBytes - offset;
        int size = room < HEAD_BYTES ? 0 : LogFormat.sizeOf(bytesAt(offset, HEAD_BYTES), salt, offset);
        if (size == 0 || size > room) {
            return null;
        }
        ByteBuffer record = bytesAt(offset, size);
        return LogFormat.isIntact(record) ? record : null;
    }

    private ByteBuffer bytesAt(int offset, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        file.read(offset, bytes.array());
        return bytes;
    }

    private String damaged(long offset, String why) {
        return LogFormat.describeDamage(file, offset, why);
    }
}
