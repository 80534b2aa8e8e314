package dev.tidemark.kafka;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** A store with no rows, files or changelog. Kafka tells stores of its commits but not processors, which ask this. */
final class CommitCounter implements StateStore {
    private static final String SUFFIX = "-commits";

    private final String name;
    private volatile boolean open;
    private volatile long commits;
    private Runnable retireOpener = () -> {};
    private volatile @Nullable StateStoreContext taskContext;

    private CommitCounter(String name) {
        this.name = name;
    }

    static StoreBuilder<CommitCounter> builder(String timers) {
        return new Builder(timers + SUFFIX);
    }

    static CommitCounter of(ProcessingContext context, String timers) {
        return context.getStateStore(timers + SUFFIX);
    }

    /** Kafka's own context, where a {@code processor.wrapper.class} may give the processor another. */
    static Object taskContext(ProcessingContext context, String timers) {
        CommitCounter counter = of(context, timers);
        return Objects.requireNonNullElse(counter == null ? null : counter.taskContext, context);
    }

    /** Retires the last opening of the timers, or each of the two would fire every timer. */
    synchronized void replaceOpener(Runnable retire) {
        retireOpener.run();
        retireOpener = retire;
    }

    long commits() {
        return commits;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        context.register(root, (key, value) -> {});
        taskContext = context;
        open = true;
    }

    @Override
    public synchronized void commit(Map<TopicPartition, Long> changelogOffsets) {
        commits++;
    }

    @Override
    public void close() {
        open = false;
    }

    @Override
    public boolean persistent() {
        return false;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public Position getPosition() {
        return Position.emptyPosition();
    }

    private record Builder(String name) implements StoreBuilder<CommitCounter> {
        @Override
        public CommitCounter build() {
            return new CommitCounter(name);
        }

        @Override
        public StoreBuilder<CommitCounter> withCachingEnabled() {
            return this;
        }

        @Override
        public StoreBuilder<CommitCounter> withCachingDisabled() {
            return this;
        }

        @Override
        public StoreBuilder<CommitCounter> withLoggingEnabled(Map<String, String> config) {
            return this;
        }

        @Override
        public StoreBuilder<CommitCounter> withLoggingDisabled() {
            return this;
        }

        @Override
        public Map<String, String> logConfig() {
            return Map.of();
        }

        @Override
        public boolean loggingEnabled() {
            return false;
        }
    }
}
