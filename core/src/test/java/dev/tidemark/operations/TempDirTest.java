package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Cursor;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user's own test does. JUnit fails it if it cannot delete the directory. */
class TempDirTest {
    @Test
    void aStoreThatWasFilledAndClosedCanBeDeletedAtOnce(@TempDir Path directory) throws IOException {
        try (Store store = Store.open(directory.resolve("store"))) {
            TestStores.loadTimers(store, 0, 50_000);
            Cursor forgotten = store.snapshot().cursor("timers", Range.all());
            store.compact();
            store.backup(directory.resolve("backup"));
            assertThat(forgotten.next()).isTrue();
        }
        for (String name : List.of("store", "backup")) {
            for (File file : directory.resolve(name).toFile().listFiles()) {
                Files.delete(file.toPath());
            }
            Files.delete(directory.resolve(name));
        }
    }
}
