package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write is not refused while a flush would give it room, even if no earlier write has found the disk full. */
class HeldPagesOnFullDiskTest {
    /** Five pages. */
    private static final byte[] VALUE = new byte[20_000];

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final SeededBackground background = new SeededBackground(1);
    private final Store store = TestStores.open(disk, TestStores.BUFFERED, TestStores.standard(background));
    private final Index rows = store.index("rows", Column.int64("number"));
    private int nextRow;

    @Test
    void aDeleteOfFewerPagesThanAreFreeMakesRoomOnceThoseAreUsed() {
        append(100);
        flush();
        append(200);
        disk.setFreeBytes(0);
        rows.deleteRange(Range.all());
        assertThat(appendUntilRefused()).isGreaterThan(290);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void aDeleteMakesRoomAtEachStepOfAFlush(int steps) {
        append(150);
        startFlush();
        for (int i = 0; i < steps; i++) {
            background.stepFlush();
        }
        disk.setFreeBytes(0);
        rows.deleteRange(Range.all());
        assertThat(appendUntilRefused()).isGreaterThan(140);
    }

    @Test
    void deletesOfOneRowEachMakeRoom() {
        append(150);
        flush();
        for (int row = 0; row < 150; row++) {
            if (row == 10) {
                disk.setFreeBytes(0);
            }
            rows.delete(Key.of(row));
        }
        assertThat(appendUntilRefused()).isGreaterThan(140);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 50})
    void overwritesDoNotFillTheDiskWithTheirOldValues(int roomInRows) {
        append(150);
        flush();
        disk.setFreeBytes(roomInRows * 5L * 4096);
        background.tick();
        for (int row = 0; row < 450; row++) {
            rows.put(Key.of(row % 150), VALUE);
        }
        assertThat(appendUntilRefused()).isGreaterThanOrEqualTo(roomInRows - 1);
    }

    @Test
    void aDeleteOfTwoRowsMakesRoomForOne() {
        append(20);
        store.compact();
        append(3);
        disk.setFreeBytes(0);
        rows.deleteRange(Range.all().before(Key.of(2)));
        assertThat(appendUntilRefused()).isPositive();
    }

    @Test
    void aDiskThatFillsWhileTheStoreIsIdleIsNoticed() {
        append(150);
        flush();
        rows.deleteRange(Range.all());
        background.idle();
        disk.setFreeBytes(0);
        assertThat(appendUntilRefused()).isGreaterThan(140);
    }

    @Test
    void aDiskThatReportsNoRoomButHasItCausesNoFlushes() {
        append(150);
        flush();
        disk.hideFreeBytes();
        long before = store.stats().flushes();
        for (int row = 0; row < 150; row++) {
            rows.put(Key.of(row), VALUE);
            background.finishWork();
        }
        assertThat(store.stats().flushes() - before).isLessThan(10);
    }

    @Test
    void deletesDoNotGrowTheFileOnADiskThatReportsNoRoom() {
        append(150);
        flush();
        disk.hideFreeBytes();
        long before = disk.usedBytes();
        for (int row = 0; row < 150; row++) {
            rows.delete(Key.of(row));
        }
        assertThat(disk.usedBytes() - before).isLessThanOrEqualTo(32 * 4096);
    }

    @Test
    void writesOfOneRowSeldomAskHowFullTheDiskIs() {
        append(150);
        flush();
        long before = disk.spaceQueries();
        for (int row = 0; row < 150; row++) {
            rows.put(Key.of(row), VALUE);
        }
        assertThat(disk.spaceQueries() - before).isLessThan(5);
    }

    private void append(int count) {
        for (int i = 0; i < count; i++) {
            rows.put(Key.of(nextRow), VALUE);
            nextRow++;
        }
    }

    private int appendUntilRefused() {
        int before = nextRow;
        assertThatThrownBy(() -> append(1000)).isInstanceOf(StoreFullException.class);
        return nextRow - before;
    }

    /** Fills the log with writes that need no new page. */
    private void startFlush() {
        do {
            background.finishWork();
            store.watermark("filler").advance(Key.of(nextRow++, "x".repeat(900)));
        } while (!background.hasFlush());
    }

    private void flush() {
        startFlush();
        background.finishWork();
    }
}
