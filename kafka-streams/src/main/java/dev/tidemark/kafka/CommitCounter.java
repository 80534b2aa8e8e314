package dev.tidemark.kafka;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.StoreBuilder;

/** A store with no rows, files or changelog. Kafka tells stores of its commits but not processors, which ask this. */
final class CommitCounter implements StateStore {
    private static final String SUFFIX = "-commits";

    private final String name;
    private volatile boolean open;
    private volatile long commits;

    private CommitCounter(String name) {
        this.name = name;
    }

    static StoreBuilder<CommitCounter> builder(String timers) {
        return new Builder(timers + SUFFIX);
    }

    static CommitCounter of(ProcessingContext context, String timers) {
        return context.getStateStore(timers + SUFFIX);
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
