package dev.tidemark.bench.records;

import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A store under test that maps ASCII keys to values of any size. One thread uses it, and no commit is synced. */
public interface RecordStore extends AutoCloseable {
    /** The peers that have one, and Tidemark. */
    List<StoreKind> STORES = List.of(StoreKind.TIDEMARK, StoreKind.LMDB, StoreKind.ROCKSDB);

    /** Opens the store in an existing folder, and creates it there if the folder is empty. */
    static RecordStore open(StoreKind kind, Path folder) throws Exception {
        kind.requireItsClasses();
        return switch (kind) {
            case TIDEMARK, BASELINE -> new TidemarkRecords(folder);
            case LMDB -> new LmdbRecords(folder);
            case ROCKSDB -> new RocksDbRecords(folder);
            default -> throw new IllegalArgumentException("there is no store of records on " + kind.label());
        };
    }

    /** Inserts or overwrites one record, in a commit of its own. */
    void put(String key, byte[] value) throws Exception;

    /** Adds records whose keys ascend from beyond the store's last, in one commit. */
    void append(List<Map.Entry<String, byte[]>> records) throws Exception;

    /** A copy of the value of a record, or null if there is none. */
    byte @Nullable [] get(String key) throws Exception;

    /** Changes a copy of the value of a record, and commits it. Returns false if there is none. */
    default boolean update(String key, Consumer<byte[]> change) throws Exception {
        byte[] value = get(key);
        if (value == null) {
            return false;
        }
        change.accept(value);
        put(key, value);
        return true;
    }

    /** Hands over copies of the first values at or after a key, as of the latest commit. The limit is 1 or more. */
    void scan(String from, int limit, Consumer<byte[]> handler) throws Exception;

    /** Scans from the start, and keeps nothing open that would weigh on later work. */
    default void sample(int limit, Consumer<byte[]> handler) throws Exception {
        scan("0", limit, handler);
    }

    /** Brings every record into the store's cache, or into this process's mapping. */
    default void warm() throws Exception {
        sample(Integer.MAX_VALUE, value -> {});
    }

    /** Makes earlier writes survive a power cut. */
    void settle() throws Exception;

    /** Waits for the background work that earlier writes have caused, and that closing would leave undone. */
    default void rest() throws Exception {}

    @Override
    void close();
}
