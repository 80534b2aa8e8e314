package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.space.StoreFiles;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatsTest {
    @TempDir
    Path directory;

    @Test
    void theSizesAreTheFilesAndFollowTheRows() {
        try (Store store = TestStores.openPaused(directory)) {
            Index timers = TestStores.loadTimers(store, 0, 100_000);
            store.index("names", Column.text("name")).put(Key.of("ada"), new byte[1]);
            Stats loaded = checkedStats(store);
            assertThat(loaded.rows()).isEqualTo(100_001);
            assertThat(loaded.usedBytes()).isBetween(100_000L * 40, 100_000L * 48);

            Snapshot snapshot = store.snapshot();
            timers.deleteRange(Range.all());
            TestStores.loadTimers(store, 0, 1);
            Stats held = checkedStats(store);
            assertThat(held.rows()).isEqualTo(2);
            assertThat(held.usedBytes()).isLessThan(50_000);
            assertThat(held.heldBytes()).isGreaterThan(100_000L * 40);

            snapshot.close();
            TestStores.loadTimers(store, 0, 1);
            // That began a flush, which this waits for.
            store.verify();
            TestStores.loadTimers(store, 0, 1);
            Stats freed = checkedStats(store);
            assertThat(freed.heldBytes()).isLessThan(50_000);
            assertThat(freed.freeBytes()).isGreaterThan(100_000L * 40);
        }
    }

    private Stats checkedStats(Store store) {
        Stats stats = store.stats();
        assertThat(directory.resolve("tidemark.data")).hasSize(stats.dataFileBytes());
        assertThat(StoreFiles.bytesIn(directory)).isEqualTo(stats.dataFileBytes() + stats.logFileBytes());
        assertThat(stats.usedBytes() + stats.freeBytes() + stats.heldBytes()).isEqualTo(stats.dataFileBytes());
        return stats;
    }

    @Test
    void theCountersCountWorkAndNothingElse() {
        try (Store store = TestStores.openPaused(directory)) {
            Index timers = TestStores.loadTimers(store, 0, 10);
            Stats before = store.stats();
            assertThat(store.stats()).isEqualTo(before);

            timers.put(Key.of(1, 1), new byte[100]);
            timers.delete(Key.of(99, 99));
            Stats after = store.stats();
            assertThat(after.commits() - before.commits()).isOne();
            assertThat(after.syncs() - before.syncs()).isOne();
            assertThat(after.logBytes() - before.logBytes())
                    .isEqualTo(after.logBytesWritten() - before.logBytesWritten())
                    .isBetween(100L, 200L);

            TestStores.loadTimers(store, 0, 50_000);
            assertThat(store.stats().flushes() - after.flushes()).isOne();
            assertThat(store.stats().logBytes()).isZero();
        }
    }

    @Test
    void theAgeIsThatOfTheOldestOpenSnapshot() {
        try (Store store = TestStores.openPaused(directory)) {
            Snapshot older = store.snapshot();
            long betweenNanos = System.nanoTime();
            TestStores.loadTimers(store, 0, 10);
            long newerNanos = System.nanoTime();
            Snapshot newer = store.snapshot();

            Duration atLeast = Duration.ofNanos(System.nanoTime() - betweenNanos);
            assertThat(store.stats().oldestSnapshotAge()).isGreaterThanOrEqualTo(atLeast);
            assertThat(store.stats().openSnapshots()).isEqualTo(2);
            older.close();
            assertThat(store.stats().oldestSnapshotAge())
                    .isLessThanOrEqualTo(Duration.ofNanos(System.nanoTime() - newerNanos));
            newer.close();
            assertThat(store.stats().oldestSnapshotAge()).isZero();
            assertThat(store.stats().openSnapshots()).isZero();
        }
    }
}
