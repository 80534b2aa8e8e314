package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.damage.StoredImage;
import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A disk fills while every leaf has a delta. Whatever needs no more room must go on working, and so must recovery. */
class PendingDeltasOnFullDiskTest {
    private static final int LOADED = 30_000;
    private static final int VALUE_BYTES = 100;
    private static final long AMPLE_MEMORY = 1 << 30;
    private static final long LITTLE_MEMORY = 256 << 10;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final SplittableRandom random = new SplittableRandom(1);
    private final TreeMap<Long, Long> ids = new TreeMap<>();
    private final Store store = open(disk, AMPLE_MEMORY);
    private final Index rows = store.index("rows", Column.int64("n"));

    /** The standard sizes, but nothing is folded for the size of the deltas alone. */
    private static Store open(SimulatedDisk disk, long memoryBytes) {
        Tuning.Folds usual = Tuning.standard().folds();
        Tuning.Folds folds = new Tuning.Folds(usual.perLeaf(), Integer.MAX_VALUE, 1, usual.leavesPerStep());
        MemoryPool memory = new MemoryPool(memoryBytes, ByteBuffer::allocate);
        return TestStores.open(disk, TestStores.BUFFERED, TestStores.standard(new SeededBackground(1), memory, folds));
    }

    /** The leaves are full, so none can take its delta's rows, and the image is larger than the reserve. */
    PendingDeltasOnFullDiskTest() {
        store.write(tx -> IntStream.range(0, LOADED).forEach(row -> put(tx.index("rows"), 4L * row)));
        store.write(tx -> IntStream.range(0, LOADED / 3).forEach(row -> put(tx.index("rows"), anyKey())));
        FullDisk.fill(disk, store);
        SimulatedDisk killed = disk.afterKill();
        open(killed, AMPLE_MEMORY);
        assertThat(StoredImage.on(killed).length()).isGreaterThan(1 << 20);
    }

    private long anyKey() {
        return random.nextLong(4L * LOADED - 4);
    }

    private long anyRow() {
        Long row = ids.ceilingKey(anyKey());
        return row == null ? ids.firstKey() : row;
    }

    private void put(Index index, long key) {
        ids.put(key, index.put(Key.of(key), new byte[VALUE_BYTES]));
    }

    private void delete() {
        long key = anyRow();
        assertThat(rows.delete(Key.of(key), ids.remove(key))).isTrue();
    }

    private void deleteRange() {
        long from = anyKey();
        long before = from + 1 + random.nextInt(random.nextInt(20) == 0 ? 400 : 12);
        Map<Long, Long> doomed = ids.subMap(from, before);
        assertThat(rows.deleteRange(Range.all().from(Key.of(from)).before(Key.of(before)))
                        .deleted())
                .isEqualTo(doomed.size());
        doomed.clear();
    }

    private void assertHoldsEveryRow(Store other) {
        other.verify();
        assertThat(other.index("rows").stream(Range.all())
                        .map(row -> Map.entry(row.key().getLong(0), row.id()))
                        .toList())
                .isEqualTo(List.copyOf(ids.entrySet()));
    }

    private void assertReopensWithNoFreeByte() {
        for (long memoryBytes : new long[] {AMPLE_MEMORY, LITTLE_MEMORY}) {
            SimulatedDisk killed = disk.afterKill();
            killed.setFreeBytes(0);
            try (Store reopened = open(killed, memoryBytes)) {
                assertHoldsEveryRow(reopened);
                assertThat(reopened.index("rows").delete(Key.of(anyRow()))).isTrue();
            }
        }
    }

    @Test
    void onceThereIsRoomAnOpeningFoldsWhatItHasNoMemoryFor() {
        SimulatedDisk killed = disk.afterKill();
        killed.liftSpaceLimit();
        try (Store reopened = open(killed, LITTLE_MEMORY)) {
            assertThat(StoredImage.on(killed).length()).isZero();
            assertHoldsEveryRow(reopened);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"deletes", "range deletes", "overwrites", "all three"})
    void thousandsOfScatteredWritesThatNeedNoRoomWorkAndReplay(String kind) {
        List<Runnable> writes = List.of(this::delete, this::deleteRange, () -> put(rows, anyRow()));
        int only = List.of("deletes", "range deletes", "overwrites").indexOf(kind);
        for (int count = 1; count <= 3000; count++) {
            disk.setFreeBytes(0);
            writes.get(only < 0 ? random.nextInt(3) : only).run();
            if (count == 30 || count == 3000) {
                assertReopensWithNoFreeByte();
            }
        }
        assertHoldsEveryRow(store);
        store.close();
        assertReopensWithNoFreeByte();
    }
}
