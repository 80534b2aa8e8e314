package dev.tidemark.kafka;

import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;

/** The life of a state store of any kind. Kafka opens the same object again when it revives a task. */
abstract class AbstractStore implements StateStore {
    final Layout layout;
    private final String name;
    private volatile @Nullable StateStoreContext context;
    private volatile @Nullable View view;

    AbstractStore(String name, Layout layout) {
        this.name = name;
        this.layout = layout;
    }

    /** The same rows, for a reader of another isolation level. */
    AbstractStore(AbstractStore original, IsolationLevel isolation) {
        this(original.name, original.layout);
        view = new View(original.view().storage(), isolation);
    }

    abstract void restore(Tables tables, byte[] changelogKey, byte @Nullable [] value);

    final View view() {
        View current = view;
        if (current == null || !current.storage().isOpen()) {
            throw Storage.closed(name);
        }
        return current;
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        close();
        Storage storage = new Storage(new Home(name, context, layout));
        this.context = context;
        view = new View(storage, IsolationLevel.READ_UNCOMMITTED);
        context.register(root, KafkaInternals.restoring(records -> storage.restore(records, this::restore)));
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final boolean persistent() {
        return true;
    }

    @Override
    @SuppressWarnings("deprecation") // Kafka still asks, and keeps the offsets in a file of its own otherwise.
    public final boolean managesOffsets() {
        return true;
    }

    @Override
    public final void commit(Map<TopicPartition, Long> changelogOffsets) {
        view().storage().commit(changelogOffsets);
    }

    @Override
    public final @Nullable Long committedOffset(TopicPartition partition) {
        return view().storage().committedOffset(partition);
    }

    @Override
    public final long approximateNumUncommittedBytes() {
        View current = view;
        return current == null ? 0 : current.storage().uncommittedBytes();
    }

    @Override
    public final Position getPosition() {
        View current = view;
        return current == null ? Position.emptyPosition() : current.storage().position(current.isolation());
    }

    @Override
    public final <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
        View current = view;
        StateStoreContext opener = context;
        if (current == null || opener == null) {
            return QueryResult.notUpToBound(Position.emptyPosition(), bound, null);
        }
        Storage storage = current.storage();
        synchronized (storage) {
            Position position = storage.position(config.getIsolationLevel()).copy();
            return KafkaInternals.answer(query, bound, config, this, position, opener);
        }
    }

    @Override
    public final boolean isOpen() {
        View current = view;
        return current != null && current.storage().isOpen();
    }

    @Override
    public final void close() {
        View current = view;
        if (current != null) {
            current.storage().close();
        }
    }
}
