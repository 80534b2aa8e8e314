package dev.tidemark.crash;

import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static dev.tidemark.internal.store.StoreDirectory.SECOND_LOG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Key;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.damage.StoredImage;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls and troubles that meet a running flush, in a store whose image is larger than its reserve. */
class DuringAFlushTest {
    private static final int LOADED = 3000;
    private static final int RESERVE_PAGES = 8;
    private static final int IDS_PER_RESERVATION = 2000;
    private static final int LOG_BYTES = 128 << 10;
    private static final int FLUSH_STARTS_ABOVE = (LOG_BYTES - 4096) / 4 * 3;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final SeededBackground background = new SeededBackground(1);
    private final SplittableRandom random = new SplittableRandom(1);
    private final Store store = open(disk, background);
    private long rows = loadTimers(store, 0, LOADED).count(Range.all());

    private static Store open(SimulatedDisk disk, SeededBackground background) {
        Tuning standard = TestStores.standard(background);
        return TestStores.open(
                disk,
                TestStores.BUFFERED,
                new Tuning(
                        standard.chunkShift(),
                        RESERVE_PAGES,
                        standard.minHeldPages(),
                        IDS_PER_RESERVATION,
                        standard.privatePages(),
                        new Tuning.LogSizes(LOG_BYTES, LOG_BYTES, LOG_BYTES),
                        new Tuning.Folds(standard.folds().perLeaf(), Integer.MAX_VALUE, 1, 8),
                        standard.writeBufferBytes(),
                        standard.memory(),
                        background,
                        new SplittableRandom(1)::nextLong));
    }

    private static long rowsIn(SimulatedDisk survivor) {
        try (Store reopened = open(survivor, new SeededBackground(1))) {
            return reopened.verify().rows();
        }
    }

    private long insert() {
        rows++;
        return store.index("timers").put(Key.of(random.nextInt(LOADED), -rows), new byte[200]);
    }

    /** The next write stages a flush. */
    private void fillLog() {
        while (store.stats().logBytes() <= FLUSH_STARTS_ABOVE) {
            insert();
        }
    }

    private void startFlush() {
        fillLog();
        insert();
        assertThat(background.hasFlush()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void verifyRaisesNoAlarmAtAnyStep(int stepsBefore) {
        startFlush();
        IntStream.range(0, stepsBefore).forEach(step -> background.stepFlush());
        assertThat(store.verify().rows()).isEqualTo(rows);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void compactingLeavesNoFlushToWorkOnTheOldFile(int stepsBefore) {
        startFlush();
        IntStream.range(0, stepsBefore).forEach(step -> background.stepFlush());
        store.compact();
        background.finishWork();
        insert();
        assertThat(rowsIn(disk.afterKill())).isEqualTo(rows);
    }

    @Test
    void itsHeaderDoesNotTakeBackALaterReservationOfIds() {
        startFlush();
        List<Long> handedOut = new ArrayList<>();
        assertThatThrownBy(() -> store.write(tx -> {
                    for (int i = 0; i < 2 * IDS_PER_RESERVATION; i++) {
                        handedOut.add(tx.index("timers").put(Key.of(LOADED, 0), new byte[0]));
                    }
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        background.finishWork();
        try (Store reopened = open(disk.afterKill(), new SeededBackground(1))) {
            assertThat(reopened.index("timers").put(Key.of(LOADED, 0), new byte[0]))
                    .isGreaterThan(handedOut.get(handedOut.size() - 1));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aDiskThatFillsJustBeforeItHasRoomForThisImageAndTheNext(int flushesBefore) {
        for (int flush = 0; flush < flushesBefore; flush++) {
            startFlush();
            background.finishWork();
            insert();
        }
        fillLog();
        disk.setFreeBytes(0);
        for (int row = 0; row < 3; row++) {
            assertThat(store.index("timers").delete(Key.of(row, row))).isTrue();
            rows--;
            assertThat(rowsIn(disk.afterKill())).isEqualTo(rows);
        }
        store.close();
        assertThat(disk.contentsOf(LOG)).isEmpty();
    }

    /** The writer goes on with the deltas that the image has yet to copy, and here drops them all. */
    @Test
    void itsImageHasTheDeltasOfItsOwnVersion() {
        startFlush();
        rows -= store.index("timers").deleteRange(Range.all().from(Key.of(10))).deleted();
        insert();
        insert();
        background.finishWork();
        store.sync();

        assertThat(StoredImage.on(disk).pages()).hasSizeGreaterThan(RESERVE_PAGES);
        assertThat(rowsIn(disk.afterPowerCut())).isEqualTo(rows);
    }

    @Test
    void itsImageIsDurableBeforeAHeaderNamesIt() {
        startFlush();
        store.sync();
        List<SimulatedDisk> crashed = new ArrayList<>();
        disk.beforeEachStep(step -> {
            for (int draw = 0; draw < 10 && step.equals(new Step(Step.Kind.SYNC, DATA)); draw++) {
                crashed.add(disk.afterPowerCut());
            }
        });
        background.finishWork();

        assertThat(crashed).map(DuringAFlushTest::rowsIn).containsOnly(rows);
    }

    @Test
    void itHoldsNoPageOnceTheNextHasEnded() {
        startFlush();
        background.finishWork();
        store.dropIndex("timers");
        TestStores.timers(store).put(Key.of(0, 0), new byte[2 * LOG_BYTES]);
        insert();

        assertThat(store.stats().heldBytes()).isLessThan(RESERVE_PAGES * 4096);
    }

    @Test
    void itsImageCountsAsHeldUntilTheNextFlush() {
        startFlush();
        background.finishWork();
        insert();

        assertThat(store.stats().heldBytes())
                .isGreaterThanOrEqualTo(StoredImage.on(disk).length());
    }

    /** A power cut can take both seals. */
    @Test
    void aRecordOfTheSecondLogVouchesForAllOfTheFirst() {
        startFlush();
        store.sync();
        insert();
        SimulatedDisk damaged = disk.afterKill();
        List.of(LOG, SECOND_LOG).forEach(log -> damaged.open(log).write(512, ByteBuffer.allocate(16)));
        damaged.open(LOG).write(8192, ByteBuffer.allocate(4096));
        assertThatThrownBy(() -> rowsIn(damaged))
                .isInstanceOf(CorruptStoreException.class)
                .hasMessageContaining(LOG + " is damaged");
    }

    /** The commit finds the timer running, and so leaves it to the timer to come back. */
    @Test
    void aCommitDuringTheTimersSyncIsSyncedThoughTheFlushThenFails() {
        startFlush();
        // This leaves no seal to sync in the second log's file, whose sync would take the commit along.
        background.tick();
        insert();
        disk.failWhen(step -> step.file().equals(DATA));
        Step sealOfSecondLog = new Step(Step.Kind.WRITE, LOG);
        disk.beforeEachStep(step -> {
            if (step.equals(sealOfSecondLog)) {
                disk.beforeEachStep(later -> {});
                store.watermark("late").advance(Key.of(1));
                background.finishWork();
            }
        });
        background.tick();
        assertThatThrownBy(store::verify).isInstanceOf(OutcomeUnknownException.class);
        background.tick();
        for (int draw = 0; draw < 10; draw++) {
            assertThat(open(disk.afterPowerCut(), new SeededBackground(1)).watermarkNames())
                    .containsExactly("late");
        }
    }

    /** Syncing the data file can take seconds, and the timer cannot sync the log meanwhile. */
    @Test
    void aFlushThatWritersWaitForSyncsTheLogFirst() {
        insert();
        List<Step> syncs = new ArrayList<>();
        disk.beforeEachStep(step -> {
            if (step.isSync()) {
                syncs.add(step);
            }
        });
        store.index("timers").put(Key.of(-1, -1), new byte[2 * LOG_BYTES]);
        assertThat(syncs).startsWith(new Step(Step.Kind.SYNC, LOG), new Step(Step.Kind.SYNC, DATA));
    }
}
