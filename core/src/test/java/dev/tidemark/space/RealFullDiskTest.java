package dev.tidemark.space;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Durability;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RealFullDiskTest {
    private SmallDisk disk;
    private Path directory;

    @BeforeEach
    void mount(@TempDir Path folder) {
        disk = SmallDisk.mountOn(folder, 8);
        directory = folder.resolve("store");
    }

    @AfterEach
    void unmount() {
        if (disk != null) {
            disk.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"SYNCED, 500, 20", "BUFFERED, 500, 20", "SYNCED, 30000, 1", "BUFFERED, 32, 5000"})
    void theWriteThatDoesNotFitThrowsAndAfterARangeDeleteWritesResume(
            Durability durability, int valueBytes, int batch) {
        long live;
        try (Store store = Store.open(directory, Options.defaults().withDurability(durability))) {
            Index timers = TestStores.timers(store);
            long end = fill(store, 0, valueBytes, batch);
            live = end;
            assertThat(disk.usedBytes()).isGreaterThan(7 << 20);
            for (int round = 0; round < 3; round++) {
                assertThat(store.verify().rows()).isEqualTo(live);
                long deleted = timers.deleteRange(Range.all().before(Key.of(end - live / 2)))
                        .deleted();
                assertThat(deleted).isEqualTo(live - live / 2);
                long added = fill(store, end, valueBytes, batch) - end;
                assertThat(added).isGreaterThan(deleted * 3 / 4);
                end += added;
                live += added - deleted;
            }
        }
        try (Store store = TestStores.openPaused(directory)) {
            assertThat(store.verify().rows()).isEqualTo(live);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoreOpensOnADiskWithNoRoomAtAllAndCanBeEmptied(boolean wasKilled, @TempDir Path elsewhere)
            throws IOException {
        try (Store store = TestStores.openPaused(elsewhere)) {
            TestStores.loadTimers(store, 0, 10_000);
            if (wasKilled) {
                StoreFiles.copyAsIfKilled(elsewhere, directory);
            }
        }
        if (!wasKilled) {
            StoreFiles.copyAsIfKilled(elsewhere, directory);
        }
        disk.fill(0);
        try (Store store = TestStores.openPaused(directory)) {
            assertThat(store.index("timers").deleteRange(Range.all()).deleted()).isEqualTo(10_000);
            TestStores.loadTimers(store, 0, 1000);
            assertThat(store.verify().rows()).isEqualTo(1000);
        }
    }

    @Test
    void aFullDiskCanBeDrainedRowByRow() throws IOException {
        try (Store store = TestStores.openPaused(directory)) {
            Index timers = TestStores.loadTimers(store, 0, 40_000);
            disk.fill(0);
            fill(store, 40_000, 500, 20);
            for (long i = 0; i < 2000; i++) {
                long row = i * 7919 % 40_000;
                assertThat(timers.delete(Key.of(row, row))).isTrue();
            }
            store.verify();
        }
    }

    @Test
    void writesResumeWhenAnotherProgramMakesRoom() throws IOException {
        try (Store store = TestStores.openPaused(directory)) {
            TestStores.timers(store);
            Path ballast = disk.fill(100_000);
            long end = fill(store, 0, 500, 20);
            Files.delete(ballast);
            assertThat(fill(store, end, 500, 20)).isGreaterThan(end + 5000);
            store.verify();
        }
    }

    @Test
    void aCreationThatDoesNotFitCanBeTriedAgain() throws IOException {
        Path ballast = disk.fill(20_000);
        try (Store store = TestStores.openPaused(directory)) {
            assertThat(store.verify().rows()).isZero();
        } catch (StoreFullException full) {
            assertThat(full).hasMessageContaining(directory.toString());
        }
        Files.delete(ballast);
        try (Store store = TestStores.openPaused(directory)) {
            assertThat(TestStores.loadTimers(store, 0, 10).count(Range.all())).isEqualTo(10);
        }
    }

    @Test
    void aCompactionOrBackupThatDoesNotFitLeavesNothingBehind() throws IOException {
        try (Store store = TestStores.openPaused(directory)) {
            Index timers = TestStores.loadTimers(store, 0, 30_000);
            disk.fill(500_000);
            long usedBefore = disk.usedBytes();
            assertThatThrownBy(store::compact).isInstanceOf(StoreFullException.class);
            assertThatThrownBy(() -> store.backup(disk.root().resolve("backup")))
                    .isInstanceOf(StoreFullException.class);

            assertThat(disk.usedBytes()).isEqualTo(usedBefore);
            timers.put(Key.of(-1, -1), new byte[1]);
            assertThat(store.verify().rows()).isEqualTo(30_001);
        }
    }

    /** A replaced file has no name, so only the file system can say whether its space came back. */
    @ParameterizedTest
    @ValueSource(strings = {"no snapshot", "snapshot closed", "store closed"})
    void compactGivesTheSpaceBackToTheFileSystem(String ending) {
        Store store = TestStores.openPaused(directory);
        Index timers = TestStores.loadTimers(store, 0, 80_000);
        Snapshot snapshot = store.snapshot();
        if (ending.equals("no snapshot")) {
            snapshot.close();
        }
        timers.deleteRange(Range.all().from(Key.of(1000)));
        long usedBefore = disk.usedBytes();
        store.compact();
        if (ending.equals("snapshot closed")) {
            snapshot.close();
            timers.delete(Key.of(0, 0));
        } else if (ending.equals("store closed")) {
            store.close();
        }
        try (store) {
            assertThat(disk.usedBytes()).isLessThan(usedBefore / 3).isLessThanOrEqualTo(StoreFiles.bytesIn(directory));
        }
    }

    /** Commits batches of rows from {@code first} until one does not fit, and returns the first row not stored. */
    private static long fill(Store store, long first, int valueBytes, int batch) {
        for (long next = first; next < first + 1_000_000; next += batch) {
            long start = next;
            try {
                store.write(tx -> {
                    for (long row = start; row < start + batch; row++) {
                        tx.index("timers").put(Key.of(row, row), new byte[valueBytes]);
                    }
                });
            } catch (StoreFullException full) {
                assertThat(full).hasMessageContaining("No space left");
                return next;
            }
        }
        throw new AssertionError("The disk never filled");
    }

    @Test
    void aBackupThatIsDeletedGivesItsSpaceBackAtOnce(@TempDir Path elsewhere) throws IOException {
        try (Store store = Store.open(elsewhere)) {
            TestStores.loadTimers(store, 0, 60_000);
            for (int backup = 0; backup < 5; backup++) {
                store.backup(directory);
                assertThat(disk.usedBytes()).isGreaterThan(3 << 20);
                for (String name : directory.toFile().list()) {
                    Files.delete(directory.resolve(name));
                }
                assertThat(disk.usedBytes()).isZero();
            }
        }
    }

    @Test
    void aReaderOutsideDoesNotKeepADeleteFromTheRoomThatItWouldHave() throws IOException {
        try (Store store = TestStores.openPaused(directory)) {
            Index timers = TestStores.loadTimers(store, 0, 40_000);
            try (Store looking = Store.openReadOnly(directory)) {
                timers.deleteRange(Range.all().before(Key.of(20_000)));
                TestStores.loadTimers(store, 20_000, 40_000);
                disk.fill(0);
                store.write(tx -> IntStream.range(400, 800)
                        .forEach(row -> tx.index("timers").delete(Key.of(50 * row, 50 * row))));
                assertThat(looking.indexNames()).containsExactly("timers");
            }
            assertThat(store.verify().rows()).isEqualTo(19_600);
        }
    }
}
