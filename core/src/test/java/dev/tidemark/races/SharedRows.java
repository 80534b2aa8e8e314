package dev.tidemark.races;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The index that a drain or a backfill shares with its users, and its model. No two writes have the same value. */
final class SharedRows {
    static final String NAME = "rows";
    static final int KEYS = 10;

    final NavigableMap<Long, Long> values = new TreeMap<>();
    private final Map<Long, Long> writtenAt = new TreeMap<>();
    private final World world;
    private final Index index;
    private Range cleanup;
    private long cleanupPlannedAt;

    SharedRows(World world) {
        this.world = world;
        index = world.store.index(NAME, Column.int64("n"));
        planCleanup();
        for (int i = 0; i < KEYS; i++) {
            put(anyKey());
        }
    }

    long anyKey() {
        return world.below(KEYS);
    }

    static long valueOf(Row row) {
        return ByteBuffer.wrap(row.value()).getLong();
    }

    private static byte[] bytesOf(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    static void write(Transaction tx, long key, long value) {
        tx.index(NAME).put(Key.of(key), bytesOf(value));
    }

    void expect(long key, long value) {
        values.put(key, value);
        writtenAt.put(key, world.nextNumber());
    }

    void put(long key) {
        long value = world.nextNumber();
        world.note("put", key, "=", value);
        index.put(Key.of(key), bytesOf(value));
        expect(key, value);
    }

    void delete(long key) {
        world.note("delete", key);
        assertEquals(values.remove(key) != null, index.delete(Key.of(key)));
    }

    /** Runs the cleanup that was planned earlier, and plans the next. */
    void cleanUp() {
        world.note("clean up the rows written before", cleanupPlannedAt);
        index.deleteRange(cleanup);
        values.keySet().removeIf(key -> writtenAt.get(key) < cleanupPlannedAt);
        planCleanup();
    }

    private void planCleanup() {
        cleanup = Range.all().idAtMost(index.lastId());
        cleanupPlannedAt = world.nextNumber();
    }

    void compare() {
        Map<Long, Long> stored = new TreeMap<>();
        index.stream(Range.all()).forEach(row -> stored.put(row.key().getLong(0), valueOf(row)));
        assertEquals(values, stored, "The rows");
    }
}
