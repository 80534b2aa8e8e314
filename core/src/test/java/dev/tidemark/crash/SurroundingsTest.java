package dev.tidemark.crash;

import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.timers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Trouble that comes from around the engine: the JVM, a log handler, or another name for a file. */
class SurroundingsTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);

    private void assertReopensWith(long rows) {
        try (Store reopened = disk.afterPowerCut().openStore()) {
            assertThat(reopened.verify().rows()).isEqualTo(rows);
        }
    }

    @Test
    void anErrorInsideTheEngineStopsWritesAndLosesNothing() {
        Store store = disk.openStore(TestStores.BUFFERED);
        loadTimers(store, 0, 499);
        loadTimers(store, 499, 500);
        disk.beforeEachStep(step -> {
            throw new OutOfMemoryError();
        });
        assertThatThrownBy(() -> timers(store).put(Key.of(0, 0), new byte[50_000]))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasCauseInstanceOf(OutOfMemoryError.class);
        disk.beforeEachStep(step -> {});
        assertThatThrownBy(() -> loadTimers(store, 500, 501)).isInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(store::sync).isInstanceOf(OutcomeUnknownException.class);
        assertReopensWith(500);
    }

    @Test
    void aLogHandlerThatThrowsDoesNotUndoADurableCommit() {
        Logger logger = Logger.getLogger("dev.tidemark");
        Level level = logger.getLevel();
        StreamHandler broken = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord record) {
                throw new IllegalStateException("broken handler");
            }
        };
        Store store = disk.openStore();
        logger.setLevel(Level.FINE);
        logger.addHandler(broken);
        try {
            loadTimers(store, 0, 3000);
        } finally {
            logger.removeHandler(broken);
            logger.setLevel(level);
        }
        loadTimers(store, 3000, 3100);
        assertReopensWith(3100);
    }

    @Test
    void compactingLeavesAHardLinkedCopyWhole(@TempDir Path directory, @TempDir Path copy) throws IOException {
        try (Store store = Store.open(directory)) {
            loadTimers(store, 0, 100);
            Path link = Files.createLink(copy.resolve("linked"), directory.resolve("tidemark.data"));
            long length = Files.size(link);
            store.compact();
            assertThat(link).hasSize(length);
        }
    }
}
