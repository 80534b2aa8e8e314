package dev.tidemark.kafka;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.jspecify.annotations.Nullable;

/**
 * Sessions, which expire by their ends. A row's key is the changelog's, {@code key | end 8 | start 8}, and in the time
 * index it is {@code start 8 | key}.
 */
class TidemarkSessionStore extends SegmentedStore implements SessionStore<Bytes, byte[]> {
    private static final int SUFFIX_BYTES = 2 * Long.BYTES;

    private TidemarkSessionStore(String name, Layout layout, long retentionMs) {
        super(name, layout, retentionMs, SUFFIX_BYTES);
    }

    private TidemarkSessionStore(TidemarkSessionStore original, IsolationLevel isolation) {
        super(original, isolation);
    }

    static TidemarkSessionStore create(String name, Layout layout, long retentionMs) {
        return layout.values() == Layout.Values.HEADERS
                ? new WithHeaders(name, layout, retentionMs)
                : new TidemarkSessionStore(name, layout, retentionMs);
    }

    private static byte[] rowOf(byte[] key, long start, long end) {
        return ByteBuffer.allocate(key.length + SUFFIX_BYTES)
                .put(key)
                .putLong(end)
                .putLong(start)
                .array();
    }

    private static long startOf(byte[] row) {
        return ByteBuffer.wrap(row).getLong(row.length - Long.BYTES);
    }

    @Override
    final byte[] toTimeKey(byte[] row) {
        return ByteBuffer.allocate(row.length - Long.BYTES)
                .putLong(startOf(row))
                .put(row, 0, row.length - SUFFIX_BYTES)
                .array();
    }

    @Override
    final byte[] fromTimeKey(long end, byte[] timeKey) {
        return rowOf(
                Arrays.copyOfRange(timeKey, Long.BYTES, timeKey.length),
                ByteBuffer.wrap(timeKey).getLong(),
                end);
    }

    @Override
    final void restore(Tables tables, byte[] changelogKey, byte @Nullable [] value) {
        apply(tables, changelogKey, value);
    }

    @Override
    public final void put(Windowed<Bytes> session, byte @Nullable [] aggregate) {
        Objects.requireNonNull(session, "sessionKey cannot be null");
        write(
                rowOf(
                        session.key().get(),
                        session.window().start(),
                        session.window().end()),
                aggregate);
    }

    @Override
    public final void remove(Windowed<Bytes> session) {
        put(session, null);
    }

    @Override
    public final byte @Nullable [] fetchSession(Bytes key, long start, long end) {
        return get(rowOf(key.get(), start, end));
    }

    /** This is how closed sessions are emitted, so it shows expired ones until their segment goes. */
    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(long earliestEnd, long latestEnd) {
        Times ends = stored(earliestEnd, latestEnd);
        return sessions(
                layout.hasTimeIndex() ? scanByTime(ends, false) : scan(null, null, ends, false), Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(Bytes key, long earliestEnd, long latestStart) {
        return sessions(scan(key, live(earliestEnd, Long.MAX_VALUE), false), latestStart);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
            Bytes key, long earliestEnd, long latestStart) {
        return sessions(scan(key, live(earliestEnd, Long.MAX_VALUE), true), latestStart);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
            @Nullable Bytes from, @Nullable Bytes to, long earliestEnd, long latestStart) {
        return sessions(scan(from, to, live(earliestEnd, Long.MAX_VALUE), false), latestStart);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
            @Nullable Bytes from, @Nullable Bytes to, long earliestEnd, long latestStart) {
        return sessions(scan(from, to, live(earliestEnd, Long.MAX_VALUE), true), latestStart);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes key) {
        return findSessions(key, 0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes key) {
        return backwardFindSessions(key, 0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> fetch(@Nullable Bytes from, @Nullable Bytes to) {
        return findSessions(from, to, 0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(@Nullable Bytes from, @Nullable Bytes to) {
        return backwardFindSessions(from, to, 0, Long.MAX_VALUE);
    }

    private KeyValueIterator<Windowed<Bytes>, byte[]> sessions(Source source, long latestStart) {
        return new StoreIterator<>(this, source.filter(entry -> startOf(entry.key()) <= latestStart), entry -> {
            byte[] row = entry.key();
            return new Windowed<>(keyOf(row), KafkaInternals.sessionWindow(startOf(row), timeOf(row)));
        });
    }

    @Override
    public final ReadOnlySessionStore<Bytes, byte[]> readOnly(IsolationLevel isolation) {
        return new TidemarkSessionStore(this, isolation);
    }

    private static final class WithHeaders extends TidemarkSessionStore implements HeadersBytesStore {
        WithHeaders(String name, Layout layout, long retentionMs) {
            super(name, layout, retentionMs);
        }
    }
}
