package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever fills the disk, the store must still delete, flush and reopen. These run with the standard sizes. */
class FullDiskEdgesTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final SeededBackground background = new SeededBackground(1);
    private final Store store = TestStores.open(disk, Options.defaults(), TestStores.standard(background));
    private final Index rows = store.index("rows", Column.int64("number"));
    private SplittableRandom luck = new SplittableRandom(0);

    /** A flush that runs beside it may take a step. */
    private void load(int from, int count, int valueBytes) {
        store.write(tx -> {
            for (int i = from; i < from + count; i++) {
                tx.index("rows").put(Key.of(i), new byte[valueBytes]);
            }
        });
        if (luck.nextInt(5) == 0) {
            background.stepFlush();
        }
    }

    private static void repeatUntilFull(IntConsumer write) {
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100_000; i++) {
                        write.accept(i);
                    }
                })
                .isInstanceOf(StoreFullException.class);
    }

    private void assertReopensWith(long rowCount) {
        SimulatedDisk image = disk.afterKill();
        image.setFreeBytes(0);
        try (Store reopened = FullDisk.open(image)) {
            assertThat(reopened.verify().rows()).isEqualTo(rowCount);
        }
    }

    @Test
    void aCatalogLargerThanTheReserveForDeletesStillHasRoom() {
        IntConsumer addWatermarks = batch -> store.write(tx -> {
            for (int i = 0; i < 1000; i++) {
                tx.watermark("w" + batch + "/" + i).advance(Key.of("k".repeat(900)));
            }
        });
        addWatermarks.accept(-1);
        addWatermarks.accept(-2);
        disk.setFreeBytes(1 << 20);
        repeatUntilFull(i -> load(i, 1, 20_000));
        repeatUntilFull(addWatermarks);
        rows.deleteRange(Range.all());
        load(0, 1, 10);
        assertReopensWith(1);
    }

    @Test
    void theLargestDeleteThatFitsLeavesRoomForTheNext() {
        load(0, 40_000, 32);
        disk.setFreeBytes(0);
        repeatUntilFull(i -> load(40_000 + i, 1, 32));
        for (int batch = 300; rows.get(Key.of(0)).isPresent(); batch--) {
            int size = batch;
            try {
                store.write(tx -> {
                    for (int i = 0; i < size; i++) {
                        tx.index("rows").delete(Key.of(i * 100));
                    }
                });
            } catch (StoreFullException tooLarge) {
                assertThat(batch).isGreaterThan(200);
            }
        }
        assertThat(rows.delete(Key.of(39_999))).isTrue();
        assertReopensWith(rows.count(Range.all()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void replayNeedsNoMoreRoomThanItsCommitsDid(int seed) {
        luck = new SplittableRandom(seed);
        while (store.stats().logFileBytes() < 16 << 20) {
            load(0, 100, 1900);
        }
        for (int i = 0; i < 20; i++) {
            load(i * 100, 100, 1900);
        }
        rows.deleteRange(Range.all());
        disk.setFreeBytes(0);
        for (int i = 0; i < 180; i++) {
            load(i, 1, 20_000);
        }
        assertReopensWith(180);
    }

    @Test
    void aCommitThatFitsOnlyThanksToDeltasReplaysOnAFullDisk() {
        load(0, 40_000, 900);
        disk.setFreeBytes(50 * 4096);

        store.write(tx -> {
            for (int i = 0; i < 1000; i++) {
                tx.index("rows").delete(Key.of(i * 40));
            }
            tx.index("rows").deleteRange(Range.all());
        });
        assertReopensWith(0);
    }

    /** The 200 leaves fit in the reserve, but the image of their deltas would not. */
    @Test
    void aTransactionThatFindsTheDiskFullLeavesDeltasAlone() {
        load(0, 800, 900);
        disk.setFreeBytes(0);
        store.write(tx -> {
            for (int i = 0; i < 4 * 800; i++) {
                tx.index("rows").put(Key.of(i % 800), new byte[900]);
            }
        });
        assertReopensWith(800);
    }

    @Test
    void writesAreCheapAgainAfterATransactionThatDidNotFit() {
        disk.setFreeBytes(40 << 20);
        assertThatThrownBy(() -> load(0, 500, 100_000)).isInstanceOf(StoreFullException.class);
        long flushes = store.stats().flushes();
        for (int i = 0; i < 3000; i++) {
            load(i, 1, 1900);
        }
        assertThat(store.stats().flushes() - flushes).isLessThanOrEqualTo(4);
    }

    @Test
    void aTransactionThatDidNotFitGivesItsSpaceBack() {
        load(0, 1000, 32);
        disk.setFreeBytes(20 << 20);
        assertThatThrownBy(() -> load(1000, 400, 100_000)).isInstanceOf(StoreFullException.class);
        assertThat(disk.usableBytes()).isGreaterThanOrEqualTo(20 << 20);
        store.compact();
        assertReopensWith(1000);
    }

    @Test
    void valuesInPiecesFillADiskReplayOnItAndMakeRoomAgain() {
        disk.setFreeBytes(6 << 20);
        IntConsumer scatter = i -> load(i * 7919 % 100_003, 1, 2100 + i * 37 % 8000);
        repeatUntilFull(scatter);
        long count = rows.count(Range.all());
        assertReopensWith(count);
        for (int i = 0; i < 300; i++) {
            assertThat(rows.delete(Key.of(i * 7919 % 100_003))).isTrue();
        }
        rows.deleteRange(Range.all().before(Key.of(50_000)));
        long left = rows.count(Range.all());
        for (int i = 0; i < 100; i++) {
            scatter.accept(i);
        }
        assertReopensWith(left + 100);
    }

    @Test
    void aFullDiskTakesWritesThatNeedNoNewPage() {
        load(0, 40_000, 32);
        disk.setFreeBytes(0);
        repeatUntilFull(i -> load(40_000 + i, 1, 32));
        long count = rows.count(Range.all());
        for (int i = 0; i < 400; i++) {
            load(i * 100, 1, 32);
        }
        assertReopensWith(count);
    }
}
