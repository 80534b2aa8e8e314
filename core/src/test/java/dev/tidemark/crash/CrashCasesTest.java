package dev.tidemark.crash;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static dev.tidemark.internal.store.StoreDirectory.SECOND_LOG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that other stores have had in a crash, each at its smallest. */
class CrashCasesTest {
    private static final int BLOCK_BYTES = 4096;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final Store store = disk.openStore();
    private final Index timers = TestStores.timers(store);

    /** Three rows commit through the log, and 500 by a flush. */
    @ParameterizedTest
    @ValueSource(ints = {3, 500})
    void rowsAndTheirWatermarkSurviveTogetherOrNotAtAll(int rows) {
        Set<Long> seen = new TreeSet<>();
        disk.beforeEachStep(step -> {
            for (int draw = 0; draw < 8; draw++) {
                seen.add(rowsIn(disk.afterPowerCut()));
            }
        });
        checkpoint(rows);
        assertEquals(Set.of(0L, (long) rows), seen);
        assertEquals(rows, rowsIn(disk.afterPowerCut()));
    }

    @Test
    void anUnfinishedRecordCutAtAnyByteLosesOnlyItself() {
        checkpoint(1);
        checkpoint(2);
        int start = logEnd();
        byte[] before = disk.contentsOf(LOG);
        byte[] sealBefore = disk.contentsOf(SECOND_LOG);
        checkpoint(3);
        byte[] after = disk.contentsOf(LOG);
        assertTrue(logEnd() > start);
        for (int cut = start; cut <= logEnd(); cut++) {
            byte[] torn = before.clone();
            System.arraycopy(after, start, torn, start, cut - start);
            SimulatedDisk unsynced = with(LOG, torn);
            unsynced.open(SECOND_LOG).write(0, ByteBuffer.wrap(sealBefore));
            assertEquals(Arrays.equals(torn, after) ? 3 : 2, rowsIn(unsynced), "Cut at byte " + cut);
        }
    }

    @Test
    void aFlippedBitInEitherHeaderIsRepairedFromTheOther() {
        checkpoint(500);
        checkpoint(501);
        for (int slot = 0; slot < 2; slot++) {
            for (int at = 0; at < 512; at += at < 92 || at >= 508 ? 1 : 108) {
                assertEquals(501, rowsIn(with(DATA, flipped(disk.contentsOf(DATA), slot * BLOCK_BYTES + at))));
            }
        }
    }

    @Test
    void bothHeadersAreDurableOnceAFlushHasReturned() {
        checkpoint(500);
        for (int draw = 0; draw < 40; draw++) {
            SimulatedDisk survivor = disk.afterPowerCut();
            survivor.open(DATA).write((draw % 2) * (long) BLOCK_BYTES, ByteBuffer.allocate(BLOCK_BYTES));
            assertEquals(500, rowsIn(survivor));
        }
    }

    @Test
    void aFlippedBitInBothHeadersIsReported() {
        byte[] data = flipped(flipped(disk.contentsOf(DATA), 33), BLOCK_BYTES + 33);
        assertThrows(CorruptStoreException.class, with(DATA, data)::openStore);
    }

    /** As a power cut may leave it, with no seal. */
    @Test
    void aFlippedBitInARecordThatALaterOneVouchesForNeverStepsBack() {
        checkpoint(1);
        int start = logEnd();
        checkpoint(2);
        int end = logEnd();
        checkpoint(3);
        assertTrue(end > start);
        disk.open(SECOND_LOG).write(512, ByteBuffer.allocate(16));
        for (int at = start; at < end; at++) {
            try {
                assertEquals(3, rowsIn(with(LOG, flipped(disk.contentsOf(LOG), at))));
                assertTrue(at > end - Long.BYTES, "Only padding may be changed unnoticed, and this is byte " + at);
            } catch (CorruptStoreException reported) {
                assertTrue(reported.getMessage().contains(LOG + " is damaged at byte " + start), reported::getMessage);
            }
        }
    }

    /** The sync fails in the log for one row, and in the data file for 500. */
    @ParameterizedTest
    @ValueSource(ints = {1, 500})
    void afterOneFailedSyncWritesAreRefusedUntilTheStoreIsReopened(int rows) {
        checkpoint(1);
        disk.failWhen(Step::isSync);
        assertThrows(OutcomeUnknownException.class, () -> checkpoint(1 + rows));
        disk.failWhen(step -> false);

        long steps = disk.steps();
        List<Runnable> writes = List.of(() -> checkpoint(2), store::sync, store::compact, () -> store.acquire("o"));
        writes.forEach(write -> assertThrows(OutcomeUnknownException.class, write::run));
        assertEquals(1, timers.count(Range.all()));
        store.close();
        assertEquals(steps, disk.steps());

        checkpoint(disk.openStore(), 600);
        assertEquals(600, rowsIn(disk.afterPowerCut()));
    }

    /** Pages are synced with their length before a header names them, so no header needs a length newer than that. */
    @Test
    void aHeaderThatReachesTheDiskBeforeTheFilesNewLengthStillOpens() {
        int[] cutShort = {0};
        disk.beforeEachStep(step -> {
            for (int draw = 0; draw < 4 && step.equals(new Step(Step.Kind.SYNC, DATA)); draw++) {
                SimulatedDisk survivor = disk.afterPowerCut();
                byte[] kept = survivor.contentsOf(DATA);
                byte[] written = disk.contentsOf(DATA);
                if (kept.length < written.length && Arrays.equals(kept, 0, 512, written, 0, 512)) {
                    cutShort[0]++;
                }
                assertEquals(0, rowsIn(survivor) % 500);
            }
        });
        for (int rows = 500; rows <= 2000; rows += 500) {
            checkpoint(rows);
        }
        assertTrue(cutShort[0] > 0, "No crash kept the newest header and an old length");
    }

    @Test
    void recoveryReadsAboutAsMuchOfAStoreAHundredTimesLarger() {
        long small = bytesReadToRecover(2_000);
        long large = bytesReadToRecover(200_000);
        assertTrue(large < 1.25 * small, small + " bytes against " + large);
    }

    private static long bytesReadToRecover(int rows) {
        SimulatedDisk disk = new SimulatedDisk(rows);
        try (Store loading = TestStores.openPaused(disk, Options.defaults())) {
            TestStores.loadTimers(loading, 0, rows);
        }
        Store killed = TestStores.openPaused(disk, Options.defaults());
        for (int row = rows; row < rows + 20; row++) {
            TestStores.loadTimers(killed, row, row + 1);
        }
        SimulatedDisk survivor = disk.afterKill();
        Store recovered = TestStores.openPaused(survivor, Options.defaults());
        assertEquals(rows + 20, recovered.stats().rows());

        return survivor.bytesRead() + recovered.stats().pagesRead() * BLOCK_BYTES;
    }

    private void checkpoint(long rows) {
        checkpoint(store, rows);
    }

    /** Adds rows until there are {@code rows}, and says so in a watermark, in one commit. */
    private static void checkpoint(Store store, long rows) {
        store.write(tx -> {
            Index timers = tx.index("timers");
            for (long row = timers.count(Range.all()); row < rows; row++) {
                timers.put(Key.of(row, row), TestStores.valueFor(row));
            }
            tx.watermark("rows").advance(Key.of(rows));
        });
    }

    /** Opens and verifies a store, whose watermark must agree with its rows. */
    private static long rowsIn(SimulatedDisk disk) {
        Store store = disk.openStore();
        long rows = store.verify().rows();
        assertEquals(rows, KilledWriter.numberOf(store.watermark("rows").doneThrough()));
        return rows;
    }

    private int logEnd() {
        return BLOCK_BYTES + (int) store.stats().logBytes();
    }

    private SimulatedDisk with(String name, byte[] bytes) {
        SimulatedDisk copy = disk.afterKill();
        copy.open(name).write(0, ByteBuffer.wrap(bytes));
        return copy;
    }

    private static byte[] flipped(byte[] bytes, int at) {
        bytes[at] ^= (byte) (1 << (at % 8));
        return bytes;
    }
}
