package dev.tidemark.crash;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Troubles that take two or more rare events, and so are too seldom met by the random runs of an ordinary build. */
class CompoundFaultsTest {
    private static final Step DATA_SYNC = new Step(Step.Kind.SYNC, DATA);

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final Store store = disk.openStore();

    @Test
    void aKillBetweenTheHeadersAndThenAPowerCutNeverTearsBoth() {
        List<SimulatedDisk> killed = new ArrayList<>();
        TestStores.loadTimers(store, 0, 1);
        disk.beforeEachStep(step -> {
            if (step.equals(DATA_SYNC)) {
                killed.add(disk.afterKill());
            }
        });
        store.close();
        assertEquals(3, killed.size());

        for (SimulatedDisk recovering : killed) {
            recovering.beforeEachStep(step -> {
                for (int draw = 0; draw < 1000 && step.equals(DATA_SYNC); draw++) {
                    assertDoesNotThrow(
                            new HeaderSlots(recovering.afterPowerCut().open(DATA))::read);
                }
            });
            assertEquals(1, recovering.openStore().verify().rows());
        }
    }

    @Test
    void aKillDuringCreationAndThenAPowerCutNeverLeavesALogWithoutItsData() {
        SimulatedDisk empty = new SimulatedDisk(2);
        List<SimulatedDisk> killed = new ArrayList<>();
        empty.beforeEachStep(step -> killed.add(empty.afterKill()));
        empty.openStore();

        for (SimulatedDisk recovering : killed) {
            recovering.beforeEachStep(step -> {
                for (int draw = 0; draw < 100 && step.kind() == Step.Kind.SYNC_DIRECTORY; draw++) {
                    List<String> files = recovering.afterPowerCut().list();
                    assertTrue(files.contains(DATA) || !files.contains(LOG), files::toString);
                }
            });
            assertEquals(0, recovering.openStore().verify().rows());
        }
    }

    @Test
    void aBackupThatFailsAtAnyStepLeavesNoStoreAndCanBeRepeated() {
        TestStores.loadTimers(store, 0, 100);
        SimulatedDisk whole = new SimulatedDisk(0);
        TestStores.backup(store, whole);
        for (long failing = 0; failing < whole.steps(); failing++) {
            SimulatedDisk target = new SimulatedDisk(failing);
            long failingStep = failing;
            target.failWhen(step -> target.steps() == failingStep);
            assertThrows(TidemarkException.class, () -> TestStores.backup(store, target));
            assertFalse(target.list().contains(DATA), "After a failure at step " + failing);
            TestStores.backup(store, target);
            assertEquals(100, target.afterPowerCut().openStore().verify().rows());
        }
    }

    @Test
    void aPageOfTheFileThatCompactionReplacedNeverPassesForOneOfTheNew() {
        Index timers = TestStores.loadTimers(store, 0, 1);
        store.compact();
        byte[] replaced = disk.contentsOf(DATA);
        timers.put(Key.of(0, 0), TestStores.valueFor(7));
        store.compact();
        store.close();
        disk.open(DATA).write(2 * 4096, ByteBuffer.wrap(replaced, 2 * 4096, 4096));

        Index reopened = disk.openStore().index("timers");
        assertThrows(CorruptStoreException.class, () -> reopened.get(Key.of(0, 0)));
    }

    @Test
    void aCompactionThatOnlyJustFitsLeavesAStoreThatOpensOnTheFullDisk() {
        TestStores.loadTimers(store, 0, 100);
        int refused = 0;
        for (int freePages = 0; freePages < 30; freePages++) {
            SimulatedDisk tight = disk.afterKill();
            Store compacting = tight.openStore();
            tight.setFreeBytes(freePages * 4096L);
            tight.beforeEachStep(step -> {
                if (step.kind() == Step.Kind.SYNC_DIRECTORY) {
                    SimulatedDisk killed = tight.afterKill();
                    killed.setFreeBytes(0);
                    assertEquals(100, killed.openStore().verify().rows());
                }
            });
            try {
                compacting.compact();
            } catch (StoreFullException doesNotFit) {
                refused++;
            }
        }
        assertTrue(refused > 0 && refused < 30, refused + " compactions were refused");
    }

    /** One of these deletes takes the very last page of the reserve, and frees none until the next flush. */
    @Test
    void aDeleteThatUsesUpTheReserveNeverLeavesAFullDiskUnableToFlush() {
        TestStores.loadTimers(store, 0, 3000);
        store.compact();
        int refused = 0;
        for (int leaves = 1; leaves < 30; leaves++) {
            SimulatedDisk full = disk.afterKill();
            Store deleting = full.openStore();
            full.setFreeBytes(0);
            // From here the store knows that the disk is full, and leaves no delete in a delta.
            assertThrows(
                    StoreFullException.class, () -> deleting.index("timers").put(Key.of(-1, -1), new byte[500_000]));
            int deleted = deleteOneRowPerLeaf(deleting, leaves);
            refused += deleted == 0 ? 1 : 0;

            assertEquals(3000 - deleted, full.afterKill().openStore().verify().rows());
            assertEquals(
                    3000 - deleted,
                    deleting.index("timers").deleteRange(Range.all()).deleted());
        }
        assertTrue(refused > 0 && refused < 29, refused + " deletes were refused");
    }

    private static int deleteOneRowPerLeaf(Store store, int leaves) {
        try {
            store.write(tx -> {
                for (long leaf = 0; leaf < leaves; leaf++) {
                    tx.index("timers").delete(Key.of(leaf * 100, leaf * 100));
                }
            });
            return leaves;
        } catch (StoreFullException tooManyAtOnce) {
            return 0;
        }
    }

    @Test
    void aWriteAfterTheFileFailedToGrowStillMapsItsPages() {
        Index timers = TestStores.timers(store);
        for (int valueBytes = 100_000; valueBytes < 400_000; valueBytes += 4000) {
            byte[] value = new byte[valueBytes];
            disk.failWhen(step -> step.kind() == Step.Kind.SET_LENGTH);
            Throwable refused = catchThrowable(() -> timers.put(Key.of(0, 0), value));
            disk.failWhen(step -> false);
            assertTrue(refused == null || refused.getClass() == TidemarkException.class, String.valueOf(refused));
            timers.put(Key.of(1, valueBytes), new byte[3000]);
            timers.put(Key.of(0, 0), value);
            assertEquals(valueBytes, timers.get(Key.of(0, 0)).orElseThrow().value().length);
            store.verify();
        }
    }
}
