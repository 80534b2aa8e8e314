package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.valueFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Small commits write no page until a delta is full, and nothing else changes. */
class RepeatedWritesTest {
    private static final int ROWS = 60_000;
    /** More than a leaf holds. */
    private static final int ROWS_APART = 100;

    @TempDir
    Path directory;

    /** No pause of the test is taken for an idle store. */
    private Store open(Options options) {
        return TestStores.openPaused(directory, options);
    }

    private static long pagesWrittenBy(Store store, Runnable work) {
        long flushes = store.stats().flushes();
        long pages = TestStores.pagesWrittenBy(store, work);
        assertThat(store.stats().flushes()).isEqualTo(flushes);
        return pages;
    }

    private static void rewrite(Index timers, int fromRow, int step, int times) {
        for (int i = 0; i < times; i++) {
            timers.put(Key.of(fromRow + i * step, fromRow + i * step), valueFor(-i));
        }
    }

    @Test
    void scatteredPutsWriteNoLeaf() {
        try (Store store = open(BUFFERED)) {
            Index timers = loadTimers(store, 0, ROWS);
            // The file grows by a few pages, for the image that the next flush will write.
            assertThat(pagesWrittenBy(store, () -> rewrite(timers, 0, ROWS_APART, 500)))
                    .isLessThan(40);
        }
    }

    @Test
    void putsToOneLeafWriteItsPathOncePerFullDelta() {
        try (Store store = open(BUFFERED)) {
            Index timers = loadTimers(store, 0, ROWS);
            rewrite(timers, 5, 0, 100);
            assertThat(pagesWrittenBy(store, () -> rewrite(timers, 5, 0, 640))).isLessThanOrEqualTo(10 * 5);
        }
    }

    @Test
    void rollbacksAndClosedSnapshotsGiveTheDeltasMemoryBack() {
        try (Store store = open(BUFFERED.withWriteBufferBytes(2 << 20))) {
            Index timers = loadTimers(store, 0, ROWS);
            List<Snapshot> snapshots = new ArrayList<>();
            // Each snapshot holds a full delta, until no memory is left and every put copies its path.
            while (TestStores.pagesWrittenBy(store, () -> rewrite(timers, 5, 0, 64)) < 64 * 3) {
                snapshots.add(store.snapshot());
                assertThat(snapshots).hasSizeLessThan(1000);
            }
            snapshots.forEach(Snapshot::close);
            for (int i = 0; i < 1000; i++) {
                assertThatThrownBy(() -> store.write(tx -> {
                            rewrite(tx.index("timers"), 5, 0, 50);
                            throw new IllegalStateException("rolls back");
                        }))
                        .hasMessage("rolls back");
            }
            assertThat(TestStores.pagesWrittenBy(store, () -> rewrite(timers, 5, 0, 64)))
                    .isLessThan(16);
            store.verify();
        }
    }

    @Test
    void aSnapshotKeepsItsDeltasThroughFoldsAndFlushes() {
        try (Store store = TestStores.openTiny(directory, 1)) {
            Index timers = loadTimers(store, 0, 5000);
            rewrite(timers, 5, 0, 3);
            try (Snapshot snapshot = store.snapshot()) {
                IndexReader old = snapshot.index("timers");
                var before = old.page(Range.all(), 5000).rows();
                rewrite(timers, 0, 3, 1500);
                assertThat(store.stats().flushes()).isGreaterThan(3);
                assertThat(old.page(Range.all(), 5000).rows()).isEqualTo(before);
            }
            store.verify();
        }
    }

    @Test
    void aDiskThatFillsHasRoomForTheDeltasAndTheWholeReserve() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Store store = TestStores.openPaused(disk, BUFFERED);
        Index timers = loadTimers(store, 0, ROWS);
        // More leaves with deltas than the reserve has pages.
        for (int leaf = 0; leaf < 360; leaf++) {
            rewrite(timers, leaf * ROWS_APART, 0, 2);
        }
        disk.setFreeBytes(0);
        store.write(tx -> {
            for (int leaf = 365; leaf < 595; leaf++) {
                tx.index("timers").delete(Key.of(leaf * ROWS_APART, leaf * ROWS_APART));
            }
        });
        store.close();
        assertThat(disk.contentsOf("tidemark.log")).isEmpty();
        try (Store reopened = disk.afterPowerCut().openStore()) {
            assertThat(reopened.verify().rows()).isEqualTo(ROWS - 230);
            assertThat(reopened.index("timers").get(Key.of(0, 0)).orElseThrow().value())
                    .isEqualTo(valueFor(-1));
        }
    }
}
