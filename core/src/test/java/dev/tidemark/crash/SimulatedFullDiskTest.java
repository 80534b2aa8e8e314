package dev.tidemark.crash;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Durability;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uses the standard sizes, since it is the standard reserve that must be enough. */
class SimulatedFullDiskTest {
    private static final int BATCH = 200;

    private SimulatedDisk disk = new SimulatedDisk(1);

    @ParameterizedTest
    @CsvSource({"SYNCED, stay", "BUFFERED, stay", "SYNCED, close", "BUFFERED, kill", "SYNCED, cut"})
    void aFullDiskRefusesTheWriteAllowsADeleteAndThenTakesWritesAgain(Durability durability, String meanwhile) {
        disk.setFreeBytes(4 << 20);
        Store store = open(durability);
        long rows = fill(store);
        assertEquals(rows, store.verify().rows());
        switch (meanwhile) {
            case "close" -> {
                store.close();
                disk.setFreeBytes(0);
            }
            case "kill" -> disk = disk.afterKill();
            case "cut" -> disk = disk.afterPowerCut();
            default -> {}
        }
        Store later = meanwhile.equals("stay") ? store : open(durability);
        disk.setFreeBytes(0);

        Range olderHalf = Range.all().before(Key.of(rows / 2));
        assertEquals(rows / 2, later.index("timers").deleteRange(olderHalf).deleted());
        long refilled = fill(later, rows) - rows;
        assertTrue(refilled > rows / 3, "Only " + refilled + " rows fitted after " + rows / 2 + " were deleted");

        later.sync();
        disk = disk.afterPowerCut();
        assertEquals(rows / 2 + refilled, open(durability).verify().rows());
    }

    @Test
    void aCompactionThatDoesNotFitGivesItsSpaceBackAtOnce() {
        Store store = open(Durability.SYNCED);
        TestStores.loadTimers(store, 0, 20_000);
        disk.setFreeBytes(512 << 10);
        assertThrows(StoreFullException.class, store::compact);
        assertEquals(512 << 10, disk.usableBytes());
        assertEquals(20_000, store.verify().rows());
    }

    @Test
    void aStoreThatCouldNotBeCreatedIsCreatedOnceThereIsRoom() {
        disk.setFreeBytes(8192);
        assertThrows(StoreFullException.class, () -> open(Durability.SYNCED));
        disk.liftSpaceLimit();
        assertEquals(0, open(Durability.SYNCED).verify().rows());
    }

    private Store open(Durability durability) {
        return TestStores.open(
                disk, Options.defaults().withDurability(durability), TestStores.standard(new SeededBackground(1)));
    }

    private static long fill(Store store) {
        return fill(store, 0);
    }

    /** Returns the first row of the batch that did not fit. */
    private static long fill(Store store, long firstRow) {
        long[] next = {firstRow};
        assertThrows(StoreFullException.class, () -> {
            for (; next[0] < 1_000_000; next[0] += BATCH) {
                TestStores.loadTimers(store, next[0], next[0] + BATCH);
            }
        });
        return next[0];
    }
}
