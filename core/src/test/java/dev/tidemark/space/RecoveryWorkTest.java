package dev.tidemark.space;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.HookedDisk;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryWorkTest {
    @TempDir
    Path parent;

    /** {@code pagesRead} counts touches of the tree, and {@code fileReads} the system calls beside them. */
    private record Work(long pagesRead, long fileReads, long pagesWritten) {}

    @Test
    void recoveryFollowsTheLogAndNotTheStore() {
        Work small = recover(3000, 20);
        Work large = recover(300_000, 20);
        Work longLog = recover(3000, 2000);
        System.out.println("Recovery: small " + small + ", 100 times the rows " + large + ", of the log " + longLog);

        assertThat(small.pagesRead).isPositive();
        assertThat(large.pagesRead).isLessThanOrEqualTo(2 * small.pagesRead + 20);
        assertThat(large.fileReads).isLessThanOrEqualTo(small.fileReads + 1);
        assertThat(large.pagesWritten).isLessThanOrEqualTo(2 * small.pagesWritten + 20);
        assertThat(longLog.pagesRead).isBetween(10 * small.pagesRead, 110 * small.pagesRead);
    }

    private Work recover(int rows, int commits) {
        Path directory = parent.resolve(rows + "-" + commits);
        try (Store store = Store.open(directory)) {
            TestStores.loadTimers(store, 0, rows);
        }
        HookedDisk killed;
        try (Store store = TestStores.openPaused(directory, TestStores.BUFFERED)) {
            Index timers = store.index("timers");
            for (long commit = 0; commit < commits; commit++) {
                long row = commit * rows / commits;
                timers.put(Key.of(row, row), TestStores.valueFor(-1));
            }
            killed = new HookedDisk(StoreFiles.copyAsIfKilled(directory, directory.resolve(".killed")));
        }
        AtomicInteger fileReads = new AtomicInteger();
        killed.before("read", fileReads::incrementAndGet);
        try (Store store = killed.open(TestStores.BUFFERED)) {
            Stats stats = store.stats();
            return new Work(stats.pagesRead(), fileReads.get(), stats.pagesWritten());
        }
    }
}
