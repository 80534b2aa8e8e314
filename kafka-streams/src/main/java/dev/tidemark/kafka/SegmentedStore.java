package dev.tidemark.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.jspecify.annotations.Nullable;

/**
 * Rows that expire. A row's key is {@code key | time 8 | more}, and its group is the segment that its time falls in. That
 * is the order in which Kafka's cache merges, and it makes retention one range delete. Rows expire and segments go at the
 * same moments as in RocksDB, since what a window emits as it closes depends on both.
 */
abstract class SegmentedStore extends AbstractStore implements KafkaInternals.Retained {
    /** A segment is about half of the retention, which need not start or end at its edge. */
    private static final int MAX_LIVE_SEGMENTS = 4;

    private final long retentionMs;
    private final int suffixBytes;
    private Runnable countDropped = () -> {};

    SegmentedStore(String name, Layout layout, long retentionMs, int suffixBytes) {
        super(name, layout);
        this.retentionMs = retentionMs;
        this.suffixBytes = suffixBytes;
    }

    SegmentedStore(SegmentedStore original, IsolationLevel isolation) {
        super(original, isolation);
        retentionMs = original.retentionMs;
        suffixBytes = original.suffixBytes;
    }

    /** A row's key in the time index, where its group is its time. */
    abstract byte[] toTimeKey(byte[] row);

    abstract byte[] fromTimeKey(long time, byte[] timeKey);

    @Override
    public void init(StateStoreContext context, StateStore root) {
        countDropped = KafkaInternals.droppedRecordCounter(context);
        super.init(context, root);
    }

    @Override
    public final long retentionPeriod() {
        return retentionMs;
    }

    /** The earliest time that reads show. */
    long firstLiveTime() {
        return view().storage().streamTime - retentionMs + 1;
    }

    final long segmentOf(long time) {
        return time / layout.segmentMs();
    }

    final long lastTimeOf(long segment) {
        long start = segment * layout.segmentMs();
        return start + Math.min(layout.segmentMs() - 1, Long.MAX_VALUE - start);
    }

    final long timeOf(byte[] row) {
        return ByteBuffer.wrap(row).getLong(row.length - suffixBytes);
    }

    final Bytes keyOf(byte[] row) {
        return Bytes.wrap(Arrays.copyOf(row, row.length - suffixBytes));
    }

    final byte @Nullable [] get(byte[] row) {
        long time = timeOf(row);
        return time < firstLiveTime() ? null : view().get(segmentOf(time), row);
    }

    final void write(byte[] row, byte @Nullable [] value) {
        view().storage().write(row, value, tables -> {
            if (!apply(tables, row, value) && value != null) {
                countDropped.run();
            }
        });
    }

    /** Returns false, and changes nothing, if the row's segment has gone. */
    final boolean apply(Tables tables, byte[] row, byte @Nullable [] value) {
        long time = timeOf(row);
        Storage storage = view().storage();
        long firstSegment = segmentOf(storage.streamTime - retentionMs);
        if (segmentOf(time) < firstSegment) {
            return false;
        }
        if (time > storage.streamTime) {
            storage.streamTime = time;
            storage.checkpoint.latestTime = Math.max(time, storage.checkpoint.latestTime);
            long newFirst = segmentOf(time - retentionMs);
            if (newFirst > firstSegment && newFirst > 0) {
                tables.rows().deleteGroupsBefore(newFirst);
                tables.byTime().deleteGroupsBefore(newFirst * layout.segmentMs());
            }
        }
        tables.rows().put(segmentOf(time), row, value);
        if (layout.hasTimeIndex()) {
            tables.byTime().put(time, toTimeKey(row), value == null ? null : ByteTable.EMPTY);
        }
        return true;
    }

    /** Times, both inclusive, narrowed to those that rows can have. */
    record Times(long first, long last) {
        boolean contains(long time) {
            return first <= time && time <= last;
        }
    }

    final Times stored(long from, long to) {
        Storage storage = view().storage();
        long firstStored = Math.max(0, segmentOf(storage.streamTime - retentionMs)) * layout.segmentMs();
        long lastStored = lastTimeOf(segmentOf(storage.checkpoint.latestTime));
        return new Times(Math.max(from, firstStored), Math.min(to, lastStored));
    }

    final Times live(long from, long to) {
        return stored(Math.max(from, firstLiveTime()), to);
    }

    /** The rows of one key. */
    final Source scan(Bytes key, Times times, boolean isReversed) {
        byte[] bytes = key.get();
        return scan(
                withTime(bytes, bytes.length, times.first()),
                withTime(bytes, bytes.length, times.last() + 1),
                times,
                isReversed,
                row -> row.length - suffixBytes == bytes.length);
    }

    /** The rows of a range of keys, where null is open. */
    final Source scan(@Nullable Bytes from, @Nullable Bytes to, Times times, boolean isReversed) {
        if (from != null && to != null && from.compareTo(to) > 0) {
            return Source.NONE;
        }
        byte[] lowest = from == null ? ByteTable.EMPTY : from.get();
        byte[] highest = to == null ? null : to.get();
        return scan(
                lowest,
                highest == null ? null : afterRowsOf(lowest, highest, times.last() + 1),
                times,
                isReversed,
                row -> compareKey(row, lowest) >= 0 && (highest == null || compareKey(row, highest) <= 0));
    }

    private Source scan(
            byte[] from, byte @Nullable [] before, Times times, boolean isReversed, Predicate<byte[]> test) {
        if (times.first() > times.last()) {
            return Source.NONE;
        }
        View view = view();
        return bySegment(times, isReversed, segment -> view.scan(Span.within(segment, from, before, isReversed)))
                .filter(entry -> times.contains(timeOf(entry.key())) && test.test(entry.key()));
    }

    /**
     * One part for each segment. Times span a few of them, except after opening: stream time starts afresh then, and the
     * stored rows can be any distance ahead of it. So a long span is first searched for the segments that have rows.
     */
    final Source bySegment(Times times, boolean isReversed, LongFunction<Source> parts) {
        long first = segmentOf(times.first());
        long last = segmentOf(times.last());
        if (last - first < MAX_LIVE_SEGMENTS) {
            return Source.concat(first, last, isReversed, parts);
        }
        List<Long> found = new ArrayList<>();
        for (long from = first; from <= last; ) {
            Entry row = new Scan(view(), Tables::rows, Span.ofGroups(from, last, false)).next();
            if (row == null) {
                break;
            }
            found.add(row.group());
            from = row.group() + 1;
        }
        return Source.concat(0, found.size() - 1L, isReversed, at -> parts.apply(found.get((int) at)));
    }

    /** The rows in the order of their times. It needs the time index. */
    final Source scanByTime(Times times, boolean isReversed) {
        View view = view();
        return new Scan(view, Tables::byTime, Span.ofGroups(times.first(), times.last(), isReversed)).map(entry -> {
            long segment = segmentOf(entry.group());
            byte[] row = fromTimeKey(entry.group(), entry.key());
            byte[] value = view.get(segment, row);
            return value == null ? null : new Entry(segment, row, value);
        });
    }

    private int compareKey(byte[] row, byte[] key) {
        return Arrays.compareUnsigned(row, 0, row.length - suffixBytes, key, 0, key.length);
    }

    /**
     * A bound above the rows of all keys in a range. A prefix of the highest key is a lower key, but followed by its time
     * it can be a higher row. So this is the highest of those prefixes, each followed by {@code endTime}.
     */
    private static byte[] afterRowsOf(byte[] lowest, byte[] highest, long endTime) {
        int shared = Arrays.mismatch(lowest, highest);
        int best = highest.length;
        long nextEightOfBest = endTime;
        for (int length = highest.length - 1; shared >= 0 && length >= shared; length--) {
            nextEightOfBest = ((long) highest[length] << (Long.SIZE - Byte.SIZE)) | (nextEightOfBest >>> Byte.SIZE);
            if (Long.compareUnsigned(endTime, nextEightOfBest) > 0) {
                best = length;
                nextEightOfBest = endTime;
            }
        }
        return withTime(highest, best, endTime);
    }

    static byte[] withTime(byte[] key, int keyLength, long time) {
        return ByteBuffer.allocate(keyLength + Long.BYTES)
                .put(key, 0, keyLength)
                .putLong(time)
                .array();
    }
}
