package dev.tidemark.kafka;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.internals.FailedProcessingException;
import org.apache.kafka.streams.internals.UpgradeFromValues;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorContextImpl;
import org.apache.kafka.streams.processor.internals.ProcessorNode;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.internals.StreamTask;
import org.apache.kafka.streams.processor.internals.Task.TaskType;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.internals.CachingWindowStore;
import org.apache.kafka.streams.state.internals.ManagedKeyValueIterator;
import org.apache.kafka.streams.state.internals.StoreQueryUtils;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/** Every use of Kafka's internal classes, and so what to check against a new release of it. */
final class KafkaInternals {
    /** How long a step waits for the broker to name a committed offset. The next step asks again. */
    private static final Duration COMMITTED_WAIT = Duration.ofSeconds(1);

    private KafkaInternals() {}

    /** Lets a restore skip the expired part of the changelog. */
    interface Retained extends WithRetentionPeriod {}

    /** The adapter around a plain store casts the result of a range query to this. */
    interface ManagedIterator<K, V> extends ManagedKeyValueIterator<K, V> {}

    /** Windows are equal only if their classes are. */
    static Window timeWindow(long start, long size) {
        return new TimeWindow(start, start + Math.min(size, Long.MAX_VALUE - start));
    }

    static Window sessionWindow(long start, long end) {
        return new SessionWindow(start, end);
    }

    /** The public callbacks get neither offsets nor headers. */
    static StateRestoreCallback restoring(Consumer<Collection<ConsumerRecord<byte[], byte[]>>> restore) {
        return (RecordBatchingStateRestoreCallback) restore::accept;
    }

    static void restorePosition(
            Collection<ConsumerRecord<byte[], byte[]>> records, Map<String, Object> configs, Position position) {
        if (Storage.isSet(configs, StreamsConfig.InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED, "true")) {
            records.forEach(record ->
                    ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(record, true, position));
        }
    }

    static <R> QueryResult<R> answer(
            Query<R> query,
            PositionBound bound,
            QueryConfig config,
            StateStore store,
            Position position,
            StateStoreContext context) {
        return StoreQueryUtils.handleBasicQueries(query, bound, config, store, position, context);
    }

    static boolean hasChangelog(StateStoreContext context, String storeName) {
        if (context instanceof InternalProcessorContext<?, ?> internal) {
            return internal.changelogFor(storeName) != null;
        }
        requireMock(context, "tell whether the store " + storeName + " has a changelog");
        return false;
    }

    static boolean isStandby(StateStoreContext context) {
        return context instanceof InternalProcessorContext<?, ?> internal && internal.taskType() == TaskType.STANDBY;
    }

    /** Whether Kafka writes every store's offsets to the task's {@code .checkpoint} file on closing, for an older release. */
    static boolean writesCheckpointFile(@Nullable Object upgradeFrom) {
        return upgradeFrom != null
                && UpgradeFromValues.fromString(upgradeFrom.toString().trim())
                                .compareTo(UpgradeFromValues.UPGRADE_FROM_42)
                        <= 0;
    }

    /** Kafka's mock for unit tests, and the context that it gives to stores, have no task or broker behind them. */
    private static void requireMock(Object context, String need) {
        for (Class<?> type = context.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().startsWith("org.apache.kafka.streams.processor.api.MockProcessorContext")) {
                return;
            }
        }
        throw new StreamsException(
                "Tidemark does not know the context " + context.getClass().getName() + ", so it cannot " + need
                        + ". It needs the context that Kafka Streams 4.4 makes");
    }

    /** Runs actions as the processor that is current now. A punctuator forwards from the one that scheduled it. */
    static Executor asCurrentProcessor(Object taskContext) {
        if (!(taskContext instanceof InternalProcessorContext<?, ?> context)) {
            return Runnable::run;
        }
        ProcessorNode<?, ?, ?, ?> processor = context.currentNode();
        return action -> {
            ProcessorNode<?, ?, ?, ?> caller = context.currentNode();
            context.setCurrentNode(processor);
            try {
                action.run();
            } finally {
                context.setCurrentNode(caller);
            }
        };
    }

    static boolean hasWindowCache(StateStore store) {
        return store instanceof CachingWindowStore
                || (store instanceof WrappedStateStore<?, ?, ?> wrapper && hasWindowCache(wrapper.wrapped()));
    }

    /** Adds one to the task's {@code dropped-records} metrics each time it is run. */
    static Runnable droppedRecordCounter(StateStoreContext context) {
        if (context.metrics() instanceof StreamsMetricsImpl metrics) {
            String thread = Thread.currentThread().getName();
            return TaskMetrics.droppedRecordsSensor(thread, context.taskId().toString(), metrics)::record;
        }
        return () -> {};
    }

    /**
     * Each call puts the running task's input offsets into the current transaction, or returns false if the consumer
     * does not know them yet. Only by those offsets does the broker refuse an instance that has lost the task, and Kafka
     * sends none for a task that has read no record since it was assigned. No public API reaches them.
     */
    static BooleanSupplier transactionFence(Object taskContext) {
        if (!(taskContext instanceof ProcessorContextImpl context)) {
            requireMock(taskContext, "fire timers exactly once");
            return () -> true;
        }
        StreamTask task = (StreamTask) privateField(context, "streamTask");
        var consumer = (org.apache.kafka.clients.consumer.Consumer<?, ?>) privateField(task, "mainConsumer");
        // Kafka commits these only where no record waits in its buffer.
        var nextOffsets = (Map<?, ?>) privateField(task, "nextOffsetsAndMetadataToBeConsumed");
        return () -> {
            try {
                for (TopicPartition input : task.inputPartitions()) {
                    long position = consumer.position(input, Duration.ZERO);
                    // The position lacks the leader's epoch, which the last poll or else the last commit has.
                    if (!isAt(nextOffsets.get(input), position)) {
                        OffsetAndMetadata committed = consumer.committed(Set.of(input), COMMITTED_WAIT)
                                .get(input);
                        task.updateNextOffsets(
                                input, isAt(committed, position) ? committed : new OffsetAndMetadata(position));
                    }
                }
            } catch (TimeoutException | InvalidOffsetException untilTheNextPoll) {
                return false;
            }
            context.processorMetadata().setNeedsCommit(true);
            return true;
        };
    }

    private static boolean isAt(@Nullable Object offset, long position) {
        return offset instanceof OffsetAndMetadata known && known.offset() == position;
    }

    private static Object privateField(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(owner);
        } catch (ReflectiveOperationException cause) {
            throw new StreamsException("Tidemark's timers cannot fire exactly once on this release of Kafka", cause);
        }
    }

    /**
     * Stops the thread. Any public exception but a corrupted or migrated task goes to the processing exception handler,
     * which may skip the record, and so every record for as long as the disk is full.
     */
    static StreamsException fatal(ProcessorStateException cause) {
        return new FailedProcessingException(cause.getMessage(), null, cause);
    }
}
