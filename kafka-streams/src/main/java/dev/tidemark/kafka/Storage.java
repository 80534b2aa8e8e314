package dev.tidemark.kafka;

import dev.tidemark.Index;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Store;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * One opening of a store. Writes are staged in a transaction, which commits with the changelog's offsets when Kafka says
 * so. Its monitor guards the transaction, since Kafka's threads take turns and queries come
 * from any.
 *
 * <p>With exactly once and without transactional stores, Kafka never commits a running task. The store then commits a
 * <i>slice</i> each second, so that it holds no memory when idle, and marks itself dirty. A dirty store is discarded on opening.
 *
 * <p>After a failure every call throws, so nothing is read from or built on a change that was half made.
 */
final class Storage {
    /** The keys and values at which an iterator's page stops. */
    static final int PAGE_BYTES = 256 << 10;

    private static final ScheduledThreadPoolExecutor SLICER = newSlicer();

    private record Staged(OpenTransaction transaction, Tables tables) {}

    /** Changed only inside a write or a restore. */
    final Checkpoint checkpoint;

    /** The latest time of any window written since opening, by which rows expire. As in RocksDB, it is not stored. */
    volatile long streamTime = -1;

    private final Home home;
    private final Store store;
    private final Tables committed;
    private final boolean isTransactional;
    private final boolean isExactlyOnce;
    private final boolean commitsSlices;
    private Position committedPosition;
    private @Nullable Staged staged;
    private long uncommittedBytes;
    private boolean isUnwritten = true;
    private @Nullable RuntimeException failure;
    private volatile boolean isOpen = true;

    Storage(Home home) {
        this.home = home;
        Map<String, Object> configs = home.context.appConfigs();
        isTransactional = isSet(configs, StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, "true");
        isExactlyOnce = home.isExactlyOnce();
        commitsSlices = isExactlyOnce && !isTransactional;
        Home.Opened opened = home.open();
        store = opened.store();
        checkpoint = opened.checkpoint();
        committed = Tables.of(store::index, home.layout.hasSegments());
        committedPosition = checkpoint.position.copy();
    }

    static boolean isSet(Map<String, Object> configs, String name, String value) {
        return String.valueOf(configs.get(name)).trim().equalsIgnoreCase(value);
    }

    private static ScheduledThreadPoolExecutor newSlicer() {
        ScheduledThreadPoolExecutor slicer = new ScheduledThreadPoolExecutor(1, task -> {
            Thread thread = new Thread(task, "tidemark-kafka-slices");
            thread.setDaemon(true);
            return thread;
        });
        slicer.setKeepAliveTime(5, TimeUnit.SECONDS);
        slicer.allowCoreThreadTimeOut(true);
        return slicer;
    }

    boolean isOpen() {
        return isOpen;
    }

    synchronized <T extends @Nullable Object> T read(IsolationLevel isolation, Function<Tables, T> reading) {
        requireUsable();
        try {
            return reading.apply(staged == null || hidesStaged(isolation) ? committed : staged.tables());
        } catch (RuntimeException cause) {
            throw fail(cause);
        }
    }

    /** As with RocksDB, only transactional stores tell the levels apart. */
    private boolean hidesStaged(IsolationLevel isolation) {
        return isTransactional && isolation == IsolationLevel.READ_COMMITTED;
    }

    synchronized Position position(IsolationLevel isolation) {
        return hidesStaged(isolation) ? committedPosition : checkpoint.position;
    }

    /** Stages the change of one row. The key and value are for the accounts. */
    synchronized void write(byte[] key, byte @Nullable [] value, Consumer<Tables> change) {
        requireUsable();
        int valueBytes = value == null ? 0 : value.length;
        if (valueBytes > Index.MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("A value for the store " + home.name + " takes " + valueBytes
                    + " bytes, and the limit is " + Index.MAX_VALUE_BYTES);
        }
        try {
            change.accept(staged != null ? staged.tables() : beginWriting());
        } catch (RuntimeException cause) {
            throw fail(cause);
        }
        uncommittedBytes += key.length + (long) valueBytes;
        RecordMetadata input = home.context.recordMetadata().orElse(null);
        if (input != null && input.topic() != null) {
            checkpoint.position.withComponent(input.topic(), input.partition(), input.offset());
        }
    }

    private Tables beginWriting() {
        isUnwritten = false;
        if (commitsSlices) {
            // Until its first slice, a changelog can bring the store up to date. Without one, a crash leaves it stale.
            if (!home.hasChangelog && !checkpoint.isDirty) {
                checkpoint.isDirty = true;
                commitStaged();
            }
            Staged slice = stage();
            var unused = SLICER.schedule(() -> commitSlice(slice), 1, TimeUnit.SECONDS);
        }
        return stage().tables();
    }

    private synchronized void commitSlice(Staged slice) {
        if (failure == null && slice.equals(staged)) {
            try {
                checkpoint.isDirty = true;
                commitStaged();
            } catch (RuntimeException cause) {
                failure = cause;
            }
        }
    }

    /** Commits a batch of the changelog with its offset, so a restore that is cut off resumes. */
    synchronized void restore(Collection<ConsumerRecord<byte[], byte[]>> records, Restorer restorer) {
        requireUsable();
        try {
            Tables tables = stage().tables();
            if (isUnwritten && !checkpoint.hasOffset()) {
                // Kafka is starting from the beginning, which may no longer have the deletes of these rows.
                tables.rows().clear();
                tables.byTime().clear();
                checkpoint.latestTime = -1;
            }
            isUnwritten = false;
            Map<String, Object> configs = home.context.appConfigs();
            KafkaInternals.restorePosition(records, configs, checkpoint.position);
            for (ConsumerRecord<byte[], byte[]> record : records) {
                restorer.apply(tables, record.key(), record.value());
                // Kafka counts a global store's offset from the next record, and a task's from the last.
                checkpoint.offsets.put(
                        new TopicPartition(record.topic(), record.partition()),
                        record.offset() + (home.isGlobal() ? 1 : 0));
            }
            commitStaged();
        } catch (RuntimeException cause) {
            throw fail(cause);
        }
    }

    /** Applies one record of the changelog. */
    interface Restorer {
        void apply(Tables tables, byte[] key, byte @Nullable [] value);
    }

    synchronized void commit(Map<TopicPartition, Long> offsets) {
        requireUsable();
        if (isUnwritten && home.hasForeignOffsets()) {
            return;
        }
        if (checkpoint.update(offsets) || staged != null || checkpoint.isDirty) {
            // Kafka commits a corrupted task's aborted writes with no offset, and a kill can prevent the wipe after it.
            checkpoint.isDirty = isExactlyOnce && offsets.isEmpty() && home.hasChangelog;
            try {
                commitStaged();
            } catch (RuntimeException cause) {
                throw fail(cause);
            }
        }
    }

    private Staged stage() {
        if (staged == null) {
            OpenTransaction transaction = store.begin();
            staged = new Staged(transaction, Tables.of(transaction::index, home.layout.hasSegments()));
        }
        return staged;
    }

    private void commitStaged() {
        try (OpenTransaction transaction = stage().transaction()) {
            staged = null;
            checkpoint.writeTo(transaction.index(Tables.CHECKPOINT));
            transaction.commit();
        }
        uncommittedBytes = 0;
        committedPosition = checkpoint.position.copy();
    }

    synchronized @Nullable Long committedOffset(TopicPartition partition) {
        requireUsable();
        return checkpoint.offsets.get(partition);
    }

    synchronized long uncommittedBytes() {
        return isTransactional ? uncommittedBytes : 0;
    }

    /**
     * Kafka closes processors after its last commit, so writes may be staged. A store with a changelog discards them, and
     * restores those that count. One without keeps them as RocksDB does: unless it is transactional, since nothing tells
     * them from the writes of an aborted transaction.
     */
    synchronized void close() {
        if (!isOpen) {
            return;
        }
        isOpen = false;
        try (store) {
            if (failure == null && !home.hasChangelog && !isTransactional && (staged != null || checkpoint.isDirty)) {
                checkpoint.isDirty = false;
                commitStaged();
            }
        } catch (RuntimeException cause) {
            if (failure == null) {
                throw home.failed(cause);
            }
        } finally {
            staged = null;
        }
        // Kafka wipes the task's directory only under exactly once, and then not always.
        if (failure != null && home.isCuredByRebuilding(failure)) {
            home.discard(String.valueOf(failure.getMessage()));
        }
    }

    void requireOpen() {
        if (!isOpen) {
            throw closed(home.name);
        }
    }

    static InvalidStateStoreException closed(String name) {
        return new InvalidStateStoreException("Store " + name + " is currently closed");
    }

    private void requireUsable() {
        requireOpen();
        if (failure != null) {
            throw home.toKafka(failure);
        }
    }

    private RuntimeException fail(RuntimeException cause) {
        failure = cause;
        return home.toKafka(cause);
    }
}
