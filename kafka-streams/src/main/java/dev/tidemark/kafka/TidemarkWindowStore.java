package dev.tidemark.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/**
 * Windows of one size. A row's key is {@code key | start 8}, and with duplicates {@code key | start 8 | sequence 4}. The
 * changelog's key always has a sequence, but it restarts at 0 with each task. So the store numbers duplicates itself, and
 * a later one never replaces an earlier.
 */
class TidemarkWindowStore extends SegmentedStore implements WindowStore<Bytes, byte[]> {
    /** With more starts than this, reading a whole segment is cheaper than merging them. */
    private static final int MAX_MERGED_STARTS = 64;

    private final long windowSizeMs;
    private volatile boolean isCached;

    private TidemarkWindowStore(String name, Layout layout, long retentionMs, long windowSizeMs) {
        super(name, layout, retentionMs, Long.BYTES + (layout.hasDuplicates() ? Integer.BYTES : 0));
        this.windowSizeMs = windowSizeMs;
    }

    private TidemarkWindowStore(TidemarkWindowStore original, IsolationLevel isolation) {
        super(original, isolation);
        windowSizeMs = original.windowSizeMs;
        isCached = original.isCached;
    }

    static TidemarkWindowStore create(String name, Layout layout, long retentionMs, long windowSizeMs) {
        return switch (layout.values()) {
            case PLAIN -> new TidemarkWindowStore(name, layout, retentionMs, windowSizeMs);
            case TIMESTAMPED -> new Timestamped(name, layout, retentionMs, windowSizeMs);
            case HEADERS -> new WithHeaders(name, layout, retentionMs, windowSizeMs);
        };
    }

    @Override
    public final void init(StateStoreContext context, StateStore root) {
        isCached = KafkaInternals.hasWindowCache(root);
        super.init(context, root);
    }

    /** A window closes just as it expires, so one that is emitted then is kept a millisecond longer. */
    @Override
    final long firstLiveTime() {
        return super.firstLiveTime() - (layout.hasTimeIndex() ? 1 : 0);
    }

    @Override
    final byte[] toTimeKey(byte[] row) {
        return row;
    }

    @Override
    final byte[] fromTimeKey(long time, byte[] timeKey) {
        return timeKey;
    }

    @Override
    final void restore(Tables tables, byte[] changelogKey, byte @Nullable [] value) {
        byte[] window = Arrays.copyOf(changelogKey, changelogKey.length - Integer.BYTES);
        if (!layout.hasDuplicates()) {
            apply(tables, window, value);
        } else if (value != null) {
            apply(tables, numbered(window, nextSequence()), value);
        }
    }

    @Override
    public final void put(Bytes key, byte @Nullable [] value, long start) {
        byte[] window = windowOf(key, start);
        if (!layout.hasDuplicates()) {
            write(window, value);
        } else if (value != null) {
            write(numbered(window, nextSequence()), value);
        }
    }

    /** With duplicates, this is the last of them. */
    @Override
    public final byte @Nullable [] fetch(Bytes key, long start) {
        if (!layout.hasDuplicates()) {
            return get(windowOf(key, start));
        }
        Entry last = scan(key, live(start, start), true).next();
        return last == null ? null : last.value();
    }

    private static byte[] windowOf(Bytes key, long start) {
        byte[] bytes = Objects.requireNonNull(key, "key cannot be null").get();
        return withTime(bytes, bytes.length, start);
    }

    private int nextSequence() {
        Storage storage = view().storage();
        synchronized (storage) {
            return ++storage.checkpoint.sequence;
        }
    }

    private static byte[] numbered(byte[] window, int sequence) {
        return ByteBuffer.allocate(window.length + Integer.BYTES)
                .put(window)
                .putInt(sequence)
                .array();
    }

    @Override
    public final WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
        return starts(scan(key, live(from, to), false));
    }

    @Override
    public final WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
        return starts(scan(key, live(from, to), true));
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
            @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
        return windows(scan(keyFrom, keyTo, live(from, to), false));
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
            @Nullable Bytes keyFrom, @Nullable Bytes keyTo, long from, long to) {
        return windows(scan(keyFrom, keyTo, live(from, to), true));
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
        return windows(scanAll(live(from, to), false));
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
        return windows(scanAll(live(from, to), true));
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> all() {
        return fetchAll(0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
        return backwardFetchAll(0, Long.MAX_VALUE);
    }

    private Source scanAll(Times times, boolean isReversed) {
        if (!layout.hasTimeIndex() || times.first() > times.last()) {
            return scan(null, null, times, isReversed);
        }
        if (!isCached) {
            return scanByTime(times, isReversed);
        }
        return bySegment(times, isReversed, segment -> {
            long first = Math.max(segment * layout.segmentMs(), times.first());
            return mergeStarts(new Times(first, Math.min(lastTimeOf(segment), times.last())), isReversed);
        });
    }

    /** Part of one segment in the order of its keys, which the cache needs, without reading its other windows. */
    private Source mergeStarts(Times times, boolean isReversed) {
        List<Source> runs = new ArrayList<>();
        for (long from = times.first(); runs.size() <= MAX_MERGED_STARTS; ) {
            Entry first = new Scan(view(), Tables::byTime, Span.ofGroups(from, times.last(), false)).next();
            if (first != null) {
                runs.add(scanByTime(new Times(first.group(), first.group()), isReversed));
            }
            if (first == null || first.group() == times.last()) {
                return Source.merge(runs, isReversed);
            }
            from = first.group() + 1;
        }
        return scan(null, null, times, isReversed);
    }

    private WindowStoreIterator<byte[]> starts(Source source) {
        return new StoreIterator.OfStarts(this, source, entry -> timeOf(entry.key()));
    }

    private KeyValueIterator<Windowed<Bytes>, byte[]> windows(Source source) {
        return new StoreIterator<>(
                this,
                source,
                entry -> new Windowed<>(
                        keyOf(entry.key()), KafkaInternals.timeWindow(timeOf(entry.key()), windowSizeMs)));
    }

    @Override
    public final ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel isolation) {
        return new TidemarkWindowStore(this, isolation);
    }

    private static class Timestamped extends TidemarkWindowStore implements TimestampedBytesStore {
        Timestamped(String name, Layout layout, long retentionMs, long windowSizeMs) {
            super(name, layout, retentionMs, windowSizeMs);
        }
    }

    private static final class WithHeaders extends Timestamped implements HeadersBytesStore {
        WithHeaders(String name, Layout layout, long retentionMs, long windowSizeMs) {
            super(name, layout, retentionMs, windowSizeMs);
        }
    }
}
