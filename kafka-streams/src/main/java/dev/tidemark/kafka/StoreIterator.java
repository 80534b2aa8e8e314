package dev.tidemark.kafka;

import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** Kafka's iterator over a {@link Source}. */
class StoreIterator<K> implements KafkaInternals.ManagedIterator<K, byte[]> {
    private final Storage storage;
    private final boolean endsWithStore;
    private final Function<Entry, K> keyOf;
    private Source source;
    private @Nullable Entry next;
    private Runnable onClose = () -> {};

    /** Once the store is closed, Kafka expects an iterator of windows to end, and one of keys to throw. */
    StoreIterator(AbstractStore store, Source source, Function<Entry, K> keyOf) {
        storage = store.view().storage();
        endsWithStore = store.layout.hasSegments();
        this.source = source;
        this.keyOf = keyOf;
    }

    @Override
    public final boolean hasNext() {
        if (endsWithStore && !storage.isOpen()) {
            return false;
        }
        return lookAhead() != null;
    }

    private @Nullable Entry lookAhead() {
        storage.requireOpen();
        if (next == null) {
            next = source.next();
        }
        return next;
    }

    private Entry peek() {
        Entry entry = lookAhead();
        if (entry == null) {
            throw new NoSuchElementException();
        }
        return entry;
    }

    @Override
    public final K peekNextKey() {
        return keyOf.apply(peek());
    }

    @Override
    public final KeyValue<K, byte[]> next() {
        Entry entry = peek();
        next = null;
        return KeyValue.pair(keyOf.apply(entry), entry.value());
    }

    @Override
    public final void onClose(Runnable action) {
        onClose = action;
    }

    @Override
    public final void close() {
        source = Source.NONE;
        next = null;
        onClose.run();
    }

    /** The windows of one key, by their starts. */
    static final class OfStarts extends StoreIterator<Long> implements WindowStoreIterator<byte[]> {
        OfStarts(AbstractStore store, Source source, Function<Entry, Long> startOf) {
            super(store, source, startOf);
        }
    }
}
