package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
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
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The crash runs keep a dozen pages in memory. These keep thousands, as the default options do. */
class LargeReplayTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final SeededBackground background = new SeededBackground(1);
    private final SplittableRandom random = new SplittableRandom(1);
    private final Store store = TestStores.open(disk, Options.defaults(), TestStores.standard(background));

    private static long rowsIn(SimulatedDisk killed, long memoryBytes) {
        killed.setFreeBytes(0);
        Tuning tuning = TestStores.standard(new SeededBackground(1), new MemoryPool(memoryBytes, ByteBuffer::allocate));
        try (Store reopened = TestStores.open(killed, Options.defaults(), tuning)) {
            return reopened.verify().rows();
        }
    }

    @Test
    void megabytesOfScatteredWritesAndTheirFoldsReplayOnAFullDiskInAnyMemory() {
        Index timers = TestStores.loadTimers(store, 0, 150_000);
        for (long commit = 1; store.stats().logBytes() < 5 << 20; commit++) {
            long task = -commit;
            store.write(tx -> {
                for (int i = 0; i < 300; i++) {
                    int row = random.nextInt(150_000);
                    tx.index("timers").put(Key.of(row, task), TestStores.valueFor(row));
                    if (i % 4 == 0) {
                        tx.index("timers").delete(Key.of(row, row));
                    }
                }
            });
            if (store.stats().logFileBytes() < 9 << 20) {
                background.finishWork();
            }
        }
        for (long memoryBytes : new long[] {1 << 30, 2 << 20}) {
            assertThat(rowsIn(disk.afterKill(), memoryBytes)).isEqualTo(timers.count(Range.all()));
        }
    }

    /** Or its deltas would outgrow the memory that the writer's had. */
    @Test
    void aReplayFoldsWhatTheWriterFolded() {
        Index timers = TestStores.loadTimers(store, 0, 1000);
        IntStream.range(0, 20).forEach(row -> timers.put(Key.of(50 * row, -1), new byte[0]));
        SimulatedDisk unfolded = disk.afterKill();
        long flushes = store.stats().flushes();
        background.idle();
        SimulatedDisk folded = disk.afterKill();

        List.of(unfolded, folded).forEach(FullDisk::open);

        assertThat(store.stats().flushes()).isEqualTo(flushes);
        assertThat(StoredImage.on(unfolded).length()).isPositive();
        assertThat(StoredImage.on(folded).length()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3000})
    void aLargeTransactionCanFreePagesThatItMade(int deletedFrom) {
        TestStores.timers(store);
        store.write(tx -> {
            Index timers = tx.index("timers");
            IntStream.range(0, 6000).forEach(row -> timers.put(Key.of(5999 - row, 0), new byte[900]));
            timers.deleteRange(Range.all().from(Key.of(5980 - deletedFrom)).before(Key.of(6000 - deletedFrom)));
        });
        assertThat(store.verify().rows()).isEqualTo(5980);
        assertThat(rowsIn(disk.afterKill(), 1 << 30)).isEqualTo(5980);
    }
}
