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

/** Pages that commits keep rewriting stay in memory, and nothing else changes. */
class PageCacheTest {
    /** Too few for a buffer. */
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
        long before = store.stats().pagesWritten();
        work.run();
        assertThat(store.stats().flushes()).isEqualTo(flushes);
        return store.stats().pagesWritten() - before;
    }

    private static void rewrite(Index timers, int fromRow, int step, int times) {
        for (int i = 0; i < times; i++) {
            timers.put(Key.of(fromRow + i * step, fromRow + i * step), valueFor(-i));
        }
    }

    @Test
    void aScatteredPutWritesItsLeafAlone() {
        try (Store store = open(BUFFERED)) {
            Index timers = loadTimers(store, 0, ROWS);
            // The first put below each inner page also adds the free page that it will be written to.
            rewrite(timers, 0, 10 * ROWS_APART, 50);
            assertThat(pagesWrittenBy(store, () -> rewrite(timers, ROWS_APART, 10 * ROWS_APART, 50)))
                    .isBetween(50L, 53L);
        }
    }

    @Test
    void putsToOneLeafWriteNoPage() {
        try (Store store = open(BUFFERED)) {
            Index timers = loadTimers(store, 0, ROWS);
            rewrite(timers, 5, 0, 3);
            assertThat(pagesWrittenBy(store, () -> rewrite(timers, 5, 0, 500))).isZero();
        }
    }

    @Test
    void rollbacksAndClosedSnapshotsGiveTheCacheBack() {
        try (Store store = open(BUFFERED.withWriteBufferBytes(2 << 20))) {
            Index timers = loadTimers(store, 0, ROWS);
            List<Snapshot> snapshots = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                snapshots.add(store.snapshot());
                rewrite(timers, 5, 0, 1);
            }
            assertThat(pagesWrittenBy(store, () -> rewrite(timers, 5, 0, 10))).isGreaterThanOrEqualTo(30);
            snapshots.forEach(Snapshot::close);
            for (int i = 0; i < 200; i++) {
                assertThatThrownBy(() -> store.write(tx -> {
                            rewrite(tx.index("timers"), 5, 0, 1);
                            throw new IllegalStateException("rolls back");
                        }))
                        .hasMessage("rolls back");
            }
            rewrite(timers, 5, 0, 3);
            assertThat(pagesWrittenBy(store, () -> rewrite(timers, 5, 0, 100))).isZero();
            store.verify();
        }
    }

    @Test
    void aSnapshotKeepsItsCachedPagesThroughWriteBacksAndFlushes() {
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
    void aDiskThatFillsHasRoomForTheCachedPagesAndTheWholeReserve() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Store store = TestStores.openPaused(disk, BUFFERED);
        Index timers = loadTimers(store, 0, ROWS);
        // More hot leaves than the reserve has pages.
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
