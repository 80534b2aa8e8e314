package dev.tidemark.kafka;

import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.jspecify.annotations.Nullable;

/** Keys and values as Kafka's wrappers serialize them. The subclasses only tell Kafka what is in a value. */
class TidemarkKeyValueStore extends AbstractStore implements KeyValueStore<Bytes, byte[]> {
    private static final long GROUP = 0;

    private TidemarkKeyValueStore(String name, Layout layout) {
        super(name, layout);
    }

    private TidemarkKeyValueStore(TidemarkKeyValueStore original, IsolationLevel isolation) {
        super(original, isolation);
    }

    static TidemarkKeyValueStore create(String name, Layout layout) {
        return switch (layout.values()) {
            case PLAIN -> new TidemarkKeyValueStore(name, layout);
            case TIMESTAMPED -> new Timestamped(name, layout);
            case HEADERS -> new WithHeaders(name, layout);
        };
    }

    @Override
    final void restore(Tables tables, byte[] changelogKey, byte @Nullable [] value) {
        tables.rows().put(GROUP, changelogKey, value);
    }

    @Override
    public final byte @Nullable [] get(Bytes key) {
        return view().get(
                        GROUP, Objects.requireNonNull(key, "key cannot be null").get());
    }

    @Override
    public final void put(Bytes key, byte @Nullable [] value) {
        byte[] bytes = Objects.requireNonNull(key, "key cannot be null").get();
        view().storage().write(bytes, value, tables -> tables.rows().put(GROUP, bytes, value));
    }

    @Override
    public final byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
        byte[] old = get(key);
        if (old == null && value != null) {
            put(key, value);
        }
        return old;
    }

    @Override
    public final void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        entries.forEach(entry -> put(entry.key, entry.value));
    }

    @Override
    public final byte @Nullable [] delete(Bytes key) {
        byte[] old = get(key);
        put(key, null);
        return old;
    }

    @Override
    public final KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
        return range(from, to, false);
    }

    @Override
    public final KeyValueIterator<Bytes, byte[]> reverseRange(@Nullable Bytes from, @Nullable Bytes to) {
        return range(from, to, true);
    }

    @Override
    public final KeyValueIterator<Bytes, byte[]> all() {
        return range(null, null, false);
    }

    @Override
    public final KeyValueIterator<Bytes, byte[]> reverseAll() {
        return range(null, null, true);
    }

    @Override
    public final <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(P prefix, S serializer) {
        Objects.requireNonNull(prefix, "prefix cannot be null");
        byte[] bytes = Objects.requireNonNull(serializer, "prefixKeySerializer cannot be null")
                .serialize(null, prefix);
        return scan(Span.within(GROUP, bytes, Span.afterPrefix(bytes), false));
    }

    private KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to, boolean isReversed) {
        return scan(Span.within(
                GROUP, from == null ? null : from.get(), to == null ? null : Span.justAfter(to.get()), isReversed));
    }

    private KeyValueIterator<Bytes, byte[]> scan(Span span) {
        return new StoreIterator<>(this, view().scan(span), entry -> Bytes.wrap(entry.key()));
    }

    @Override
    public final long approximateNumEntries() {
        return view().read(tables -> tables.rows().approximateCount());
    }

    @Override
    public final ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel isolation) {
        return new TidemarkKeyValueStore(this, isolation);
    }

    private static final class Timestamped extends TidemarkKeyValueStore implements TimestampedBytesStore {
        Timestamped(String name, Layout layout) {
            super(name, layout);
        }
    }

    private static final class WithHeaders extends TidemarkKeyValueStore implements HeadersBytesStore {
        WithHeaders(String name, Layout layout) {
            super(name, layout);
        }
    }
}
