package dev.tidemark.crash;

import static dev.tidemark.TestStores.loadTimers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Durability;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The sync of the data file that runs beside the writer. The tests hold it, so that each race happens for certain. */
class EarlySyncTest {
    private static final int ROWS = 100_000;

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final CompletableFuture<Boolean> started = new CompletableFuture<Boolean>().orTimeout(1, TimeUnit.MINUTES);
    /** Completed with whether the held sync fails. */
    private final CompletableFuture<Boolean> released = new CompletableFuture<Boolean>().orTimeout(1, TimeUnit.MINUTES);

    private final AtomicInteger otherDataSyncs = new AtomicInteger();

    private boolean hold(Step step) {
        if (!step.isSync() || !step.file().endsWith(".data")) {
            return false;
        }
        if (Thread.currentThread().getName().equals("tidemark-early-sync")) {
            started.complete(true);
            return released.join();
        }
        otherDataSyncs.incrementAndGet();
        return false;
    }

    private Store open(Durability durability) {
        return TestStores.open(disk, Options.defaults().withDurability(durability), Tuning.standard());
    }

    private void assertPowerCutLeaves(Range range, long rows) {
        try (Store reopened = disk.afterPowerCut().openStore()) {
            reopened.verify();
            assertThat(reopened.index("timers").count(range)).isEqualTo(rows);
        }
    }

    @ParameterizedTest
    @EnumSource(Durability.class)
    void aFlushWaitsForItAndFailsWithIt(Durability durability) {
        Store store = open(durability);
        loadTimers(store, 0, 10);
        store.sync();
        disk.failWhen(this::hold);
        FutureTask<Index> load = new FutureTask<>(() -> loadTimers(store, 10, ROWS));
        Thread writer = new Thread(load);
        writer.start();
        started.join();
        while (writer.isAlive() && !isWaitingForTheSync(writer)) {
            Thread.onSpinWait();
        }
        assertThat(otherDataSyncs).hasValue(0);
        assertPowerCutLeaves(Range.all(), 10);

        released.complete(true);
        assertThatThrownBy(load::get).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(() -> loadTimers(store, 10, 11)).isInstanceOf(OutcomeUnknownException.class);
        store.close();
        assertThat(otherDataSyncs).hasValue(0);
        assertPowerCutLeaves(Range.all(), 10);
    }

    private static boolean isWaitingForTheSync(Thread thread) {
        return Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith(".EarlySync")
                        && frame.getMethodName().equals("await"));
    }

    @Test
    void commitsGoOnAndBecomeDurableBesideIt() {
        try (Store store = open(Durability.BUFFERED)) {
            Index timers = loadTimers(store, 0, ROWS);
            Range rewritten = Range.all().idAbove(timers.lastId());
            disk.failWhen(this::hold);
            // Enough leaves to bring a flush near, and too few to cause one.
            for (int leaf = 0; leaf < 900; leaf++) {
                timers.put(Key.of(leaf * 100, leaf * 100), new byte[32]);
            }
            started.join();
            timers.put(Key.of(1, 1), new byte[32]);
            store.sync();
            assertPowerCutLeaves(rewritten, 901);
            released.complete(false);
        }
    }
}
