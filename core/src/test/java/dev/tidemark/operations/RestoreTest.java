package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.store.StoreDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each restore of a backup hands out higher ids and epochs than the original, and than every restore before it. */
class RestoreTest {
    private record Handed(long id, long epoch) {
        static Handed by(Store store) {
            long id = TestStores.loadTimers(store, 0, 1000).put(Key.of(0, 0), new byte[0]);
            store.acquire("owner");
            return new Handed(id, store.acquire("owner").epoch());
        }
    }

    @TempDir
    Path parent;

    private Store restore(String backup) throws IOException {
        Path copy = Files.createTempDirectory(parent, "restored");
        Files.copy(parent.resolve(backup).resolve(StoreDirectory.DATA), copy.resolve(StoreDirectory.DATA));
        return Store.open(copy);
    }

    private Handed backUpAndGoOn(Store store, String backup) {
        try (store) {
            Handed.by(store);
            store.backup(parent.resolve(backup));
            return Handed.by(store);
        }
    }

    private void assertEachRestoreIsAhead(String backup, Handed original) throws IOException {
        Handed last = original;
        for (int round = 0; round < 2; round++) {
            try (Store store = restore(backup)) {
                assertThat(TestStores.timers(store).put(Key.of(0, 0), new byte[0]))
                        .isGreaterThan(last.id);
                assertThat(store.acquire("owner").epoch()).isGreaterThan(last.epoch);
                last = Handed.by(store);
                assertThat(store.verify().rows()).isEqualTo(1000);
            }
        }
    }

    @Test
    void alsoWhenTheOriginalWasItselfRestoredAMomentAgo() throws IOException {
        assertEachRestoreIsAhead("first", backUpAndGoOn(Store.open(parent.resolve("original")), "first"));
        assertEachRestoreIsAhead("second", backUpAndGoOn(restore("first"), "second"));
    }

    @Test
    void onlyTheFirstOpeningSkipsIds() {
        backUpAndGoOn(Store.open(parent.resolve("original")), "backup");
        long lastId;
        try (Store store = Store.open(parent.resolve("backup"))) {
            lastId = Handed.by(store).id;
            store.compact();
        }
        try (Store store = Store.open(parent.resolve("backup"))) {
            assertThat(TestStores.timers(store).put(Key.of(0, 0), new byte[0])).isEqualTo(lastId + 1);
        }
    }
}
