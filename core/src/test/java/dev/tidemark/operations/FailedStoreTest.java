package dev.tidemark.operations;

import static dev.tidemark.TestStores.loadTimers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Options;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.PosixOnly;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.HookedDisk;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.sim.SeededBackground;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a store comes to stop writing, it logs one error, gives the cause, and no call claims success. */
class FailedStoreTest {
    private final Logger logger = Logger.getLogger("dev.tidemark");
    private final Level usualLevel = logger.getLevel();
    private final List<Throwable> logged = new CopyOnWriteArrayList<>();
    private final SeededBackground background = new SeededBackground(1);
    private HookedDisk disk;
    private Path directory;
    private Store store;

    @TempDir
    Path parent;

    @BeforeEach
    void open() {
        directory = parent.resolve("store");
        logger.setLevel(Level.SEVERE);
        logger.setFilter(record -> record.getMessage().contains(parent.toString()) && !logged.add(record.getThrown()));
        disk = new HookedDisk(new LocalDisk(directory));
        store = TestStores.open(disk.disk(), Options.defaults(), TestStores.standard(background));
        loadTimers(store, 0, 1000);
        assertThat(store.failure()).isEmpty();
    }

    @AfterEach
    void stopListening() {
        logger.setLevel(usualLevel);
        logger.setFilter(null);
    }

    private void call(String name) {
        switch (name) {
            case "put" -> TestStores.timers(store).put(Key.of(0, 0), new byte[3 << 20]);
            case "advance" -> store.watermark("done").advance(Key.of(1));
            case "begin" -> store.begin().close();
            case "acquire" -> store.acquire("owner");
            case "sync" -> store.sync();
            case "verify" -> store.verify();
            case "compact" -> store.compact();
            case "backup" -> store.backup(parent.resolve("backup"));
            default -> store.close();
        }
    }

    private void assertRefused(String call, String cause) {
        assertThatThrownBy(() -> call(call), call)
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining(cause);
    }

    private void assertHasFailed(String cause) {
        assertThat(store.failure().orElseThrow()).hasMessageContaining(cause);
        List.of("put", "advance", "begin", "acquire", "sync", "verify", "compact")
                .forEach(call -> assertRefused(call, cause));
        assertThat(logged).containsExactly(store.failure().orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(strings = {"put", "sync", "verify", "compact", "backup"})
    @PosixOnly
    void whicheverCallFindsItsDirectoryMoved(String call) throws IOException {
        Files.move(directory, parent.resolve("aside"));

        assertRefused(call, "moved away");
        assertHasFailed("moved away");
        assertRefused("close", "moved away");
        assertThat(logged).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {StoreDirectory.DATA, StoreDirectory.LOG})
    @PosixOnly
    void aFileThatWentWithTheLastWriteIsMissedOnceTheStoreIsIdle(String file) throws IOException {
        Files.delete(directory.resolve(file));
        background.idle();

        assertHasFailed("was removed");
    }

    @Test
    @PosixOnly
    void aSyncThatFindsALogGoneSavesEveryCommitFirst() throws IOException {
        Files.delete(directory.resolve(StoreDirectory.LOG));

        assertRefused("sync", "was removed");
        assertHasFailed("was removed");
        store.close();
        try (Store reopened = Store.open(directory)) {
            assertThat(reopened.verify().rows()).isEqualTo(1000);
        }
    }

    @Test
    void afterAnErrorInsideAWrite() {
        try (OpenTransaction tx = store.begin()) {
            disk.before("write", () -> {
                throw new OutOfMemoryError("planted");
            });
            assertThatThrownBy(() -> tx.index("timers").put(Key.of(0, 0), new byte[20_000]))
                    .isInstanceOf(OutcomeUnknownException.class);
            disk.unhook();
        }

        assertHasFailed("planted");
        store.close();
        assertThat(store.failure()).isPresent();
    }

    /** The cut spares the latest writes, so reading those back would not find it. */
    @Test
    @PosixOnly
    void aCloseNeverVouchesForAFileThatWasCutShort() throws IOException {
        try (RandomAccessFile data =
                new RandomAccessFile(directory.resolve(StoreDirectory.DATA).toFile(), "rw")) {
            data.setLength(data.length() - 4096);
        }

        assertRefused("close", "truncated");
        assertThat(logged).containsExactly(store.failure().orElseThrow());
    }
}
