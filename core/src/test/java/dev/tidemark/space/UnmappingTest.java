package dev.tidemark.space;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tidemark.Cursor;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.HookedDisk;
import dev.tidemark.concurrency.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A mapping keeps a deleted file's space, so none may outlast its use. No test here waits for the collector. */
@EnabledOnOs(OS.LINUX)
class UnmappingTest {
    @TempDir
    Path parent;

    private List<String> mapped() {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains(parent.toString()))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Test
    void aBackupAReplacedFileAndAClosedStoreAreNotMapped() {
        Cursor cursor;
        try (Store store = Store.open(parent.resolve("store"))) {
            TestStores.loadTimers(store, 0, 100_000);
            store.backup(parent.resolve("backup"));
            store.compact();
            assertThat(mapped()).isNotEmpty().noneMatch(line -> line.contains("backup") || line.contains("deleted"));
            cursor = store.snapshot().cursor("timers", Range.all());
            assertThat(cursor.next()).isTrue();
        }
        assertThat(mapped()).isEmpty();
        assertThatThrownBy(cursor::next).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aReadInFlightKeepsTheFileMappedUntilItEnds() {
        HookedDisk disk = new HookedDisk(parent);
        Store store = disk.open(Options.defaults());
        TestStores.loadTimers(store, 0, 10_000);
        AtomicInteger reads = new AtomicInteger();
        disk.before("read", () -> {
            // Well into the walk of the tree, which holds no lock.
            if (reads.incrementAndGet() == 100) {
                store.close();
                assertThat(mapped()).isNotEmpty();
            }
        });
        assertThatThrownBy(store::verify)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
        assertThat(mapped()).isEmpty();
    }

    @Test
    void readersOfASnapshotThatIsClosedAndCompactedAwayGetAnException() {
        try (Store store = Store.open(parent)) {
            TestStores.loadTimers(store, 0, 3000);
            for (int round = 0; round < 25; round++) {
                Snapshot snapshot = store.snapshot();
                CountDownLatch reading = new CountDownLatch(2);
                try (Race race = new Race()) {
                    for (int reader = 0; reader < 2; reader++) {
                        race.start(() -> assertThatThrownBy(() -> scanForEver(snapshot, reading))
                                .isInstanceOf(IllegalStateException.class));
                    }
                    assertDoesNotThrow(() -> reading.await());
                    store.compact();
                    snapshot.close();
                    store.write(tx -> {});
                }
            }
            assertThat(mapped()).noneMatch(line -> line.contains("deleted"));
        }
    }

    private static void scanForEver(Snapshot snapshot, CountDownLatch reading) {
        try (Cursor cursor = snapshot.cursor("timers", Range.all())) {
            reading.countDown();
            while (true) {
                cursor.seek(Key.of(0));
                for (long row = 0; cursor.next(); row++) {
                    assertEquals(row, cursor.valueLong(0));
                }
            }
        }
    }
}
