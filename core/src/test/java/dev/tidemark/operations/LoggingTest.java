package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code System.Logger} goes to {@code java.util.logging} unless an application routes it elsewhere. */
class LoggingTest {
    private final Logger logger = Logger.getLogger("dev.tidemark");
    private final Level usualLevel = logger.getLevel();
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final SimulatedDisk disk = new SimulatedDisk(1);

    @BeforeEach
    void listen() {
        logger.setLevel(Level.INFO);
        logger.setFilter(record -> !messages.add(record.getLevel() + " " + record.getMessage()));
    }

    @AfterEach
    void stopListening() {
        logger.setLevel(usualLevel);
        logger.setFilter(null);
    }

    @Test
    void aHealthyStoreIsSilentAndTellsOfFlushesOnlyWhenAsked() {
        try (Store store = disk.openStore()) {
            TestStores.loadTimers(store, 0, 1000);
            store.compact();
        }
        Store reopened = disk.openStore();
        assertThat(messages).isEmpty();
        logger.setLevel(Level.FINE);
        reopened.close();
        assertThat(messages).singleElement().asString().startsWith("FINE Flushed simulated");
    }

    @Test
    void recoverySaysHowManyCommitsItReplayed() {
        TestStores.loadTimers(disk.openStore(), 0, 3);
        disk.afterKill().openStore().close();
        assertThat(messages)
                .singleElement()
                .asString()
                .startsWith("INFO simulated")
                .contains("2 commits");
    }

    @Test
    void aFullDiskIsOneWarningHoweverManyWritesItRefuses() {
        Index timers = TestStores.timers(disk.openStore());
        disk.setFreeBytes(0);
        for (int i = 0; i < 5; i++) {
            assertThatThrownBy(() -> timers.put(Key.of(1, 1), new byte[200_000]))
                    .isInstanceOf(StoreFullException.class);
        }
        assertThat(messages)
                .singleElement()
                .asString()
                .startsWith("WARNING")
                .contains("simulated/tidemark.data is full");
    }

    @Test
    void aFailedSyncIsOneError() {
        Index timers = TestStores.loadTimers(disk.openStore(), 0, 1);
        disk.failWhen(step -> step.kind() == Step.Kind.SYNC);
        for (int i = 0; i < 5; i++) {
            assertThatThrownBy(() -> timers.put(Key.of(1, 1), new byte[1])).isInstanceOf(OutcomeUnknownException.class);
        }
        assertThat(messages).singleElement().asString().startsWith("SEVERE simulated refuses writes");
    }
}
