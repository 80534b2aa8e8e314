package dev.tidemark.damage;

import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static dev.tidemark.internal.store.StoreDirectory.SECOND_LOG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Durability;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damage to the end of a log, which no later record vouches for, is never taken for a crash. */
class SealTest {
    private static final int FIRST_RECORD = 4096;

    private final SimulatedDisk disk = new SimulatedDisk(1);

    private static void assertReported(SimulatedDisk damaged) {
        assertThatThrownBy(damaged::openStore)
                .isInstanceOf(CorruptStoreException.class)
                .hasMessageContaining(LOG + " is damaged at byte");
    }

    private static SimulatedDisk withRecordsZeroed(SimulatedDisk survivor) {
        survivor.open(LOG).write(FIRST_RECORD, ByteBuffer.allocate(4096));
        return survivor;
    }

    @ParameterizedTest
    @EnumSource
    void afterAKillEveryBitOfTheLastSyncedRecordCounts(Durability durability) {
        Store store = disk.openStore(Options.defaults().withDurability(durability));
        TestStores.timers(store);
        int start = FIRST_RECORD + (int) store.stats().logBytes();
        TestStores.loadTimers(store, 0, 1);
        store.sync();
        int endOfChecksum = FIRST_RECORD + (int) store.stats().logBytes() - (Long.BYTES - 1);
        for (int at = start; at < endOfChecksum; at++) {
            byte[] log = disk.contentsOf(LOG);
            log[at] ^= (byte) (1 << (at % 8));
            SimulatedDisk killed = disk.afterKill();
            killed.open(LOG).write(0, ByteBuffer.wrap(log));
            assertReported(killed);
        }
        assertReported(withRecordsZeroed(disk.afterKill()));
    }

    @Test
    void anOlderCopyOfTheLogIsNoticed() {
        Store store = disk.openStore();
        TestStores.loadTimers(store, 0, 1);
        byte[] older = disk.contentsOf(LOG);
        TestStores.loadTimers(store, 1, 2);
        SimulatedDisk killed = disk.afterKill();
        killed.open(LOG).write(0, ByteBuffer.wrap(older));
        assertReported(killed);
    }

    @Test
    void halfASecondLaterTheSealAlsoSurvivesAPowerCut() {
        TestStores.loadTimers(disk.openStore(), 0, 1);
        disk.background().tick();
        for (int draw = 0; draw < 30; draw++) {
            assertReported(withRecordsZeroed(disk.afterPowerCut()));
        }
    }

    @Test
    void aDamagedSealRaisesNoAlarm() {
        TestStores.loadTimers(disk.openStore(), 0, 1);
        for (int at = 512; at < 528; at++) {
            byte[] other = disk.contentsOf(SECOND_LOG);
            other[at] ^= 0x40;
            SimulatedDisk killed = disk.afterKill();
            killed.open(SECOND_LOG).write(0, ByteBuffer.wrap(other));
            assertThat(killed.openStore().verify().rows()).isOne();
        }
    }

    @Test
    void aCommitSyncsOnlyItsOwnLog() {
        Store store = disk.openStore();
        TestStores.timers(store);
        List<Step> steps = new ArrayList<>();
        disk.beforeEachStep(steps::add);
        store.watermark("done").advance(Key.of(1));
        assertThat(steps).map(Step::toString).containsExactly("WRITE " + LOG, "SYNC " + LOG, "WRITE " + SECOND_LOG);
    }
}
