package dev.tidemark.bench.queues;

import dev.tidemark.bench.stores.StoreKind;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A queue under test. It holds one timer for each identity, and syncs no commit. Times are nanoseconds since 1970.
 *
 * <pre>{@code
 * try (DueQueue queue = DueQueue.open(StoreKind.ROCKSDB, folder)) {
 *     queue.schedule(List.of(new Timer(UUID.randomUUID(), now, payload)));
 *     queue.fire(now, 50, timer -> deliver(timer.payload()));
 * }
 * }</pre>
 */
public interface DueQueue extends AutoCloseable {
    /** The peers that have a queue, and Tidemark. */
    List<StoreKind> STORES = List.of(StoreKind.TIDEMARK, StoreKind.LMDB, StoreKind.ROCKSDB);

    /** Opens the queue in an existing folder, and creates it there if the folder is empty. */
    static DueQueue open(StoreKind kind, Path folder) throws Exception {
        return switch (kind) {
            case TIDEMARK, BASELINE -> {
                kind.requireItsClasses();
                yield new TidemarkQueue(folder);
            }
            case LMDB -> new LmdbQueue(folder);
            case ROCKSDB -> new RocksDbQueue(folder);
            default -> throw new IllegalArgumentException("there is no timer queue on " + kind.label());
        };
    }

    /** Schedules timers of distinct identities in one commit, each in place of any earlier one with its identity. */
    void schedule(List<Timer> timers) throws Exception;

    /** Hands over the earliest timers that are due, removes them in one commit, and counts them. */
    int fire(long nowNanos, int limit, Consumer<Timer> handler) throws Exception;

    /** Makes earlier writes survive a power cut. */
    void settle() throws Exception;

    /** Waits for the background work that closing would leave undone, unless {@link #warm} does that work. */
    default void rest() throws Exception {}

    /** Brings every row into memory. */
    void warm() throws Exception;

    /** The size of the queue's files, logs included. */
    long fileBytes();

    /** Writes the queue's rows to an empty folder as tightly as the store's own tools do. */
    void compactInto(Path folder) throws Exception;

    @Override
    void close();

    /** A file that the store deletes meanwhile counts as empty. */
    static long bytesIn(Path folder) {
        return Stream.of(Objects.requireNonNull(folder.toFile().listFiles()))
                .mapToLong(File::length)
                .sum();
    }
}
