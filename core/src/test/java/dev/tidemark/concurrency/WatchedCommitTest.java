package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.RowWatch;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A commit inside a watch waits for its sync as any other does, outside the writer's lock. */
class WatchedCommitTest {
    @Test
    void anotherWriterGoesOnDuringItsSync() {
        SimulatedDisk disk = new SimulatedDisk(1);
        CompletableFuture<Void> syncing = new CompletableFuture<>();
        CompletableFuture<Boolean> fails = new CompletableFuture<>();
        AtomicBoolean hasBegun = new AtomicBoolean();
        boolean beganDuringSync;
        try (Store store = disk.openStore()) {
            Index timers = TestStores.loadTimers(store, 0, 10);
            RowWatch watch = store.watch("timers", Key.of(1, 1));
            disk.failWhen(step -> step.isSync() && syncing.complete(null) && fails.join());
            try (Race race = new Race()) {
                race.start(() -> watch.call(() -> timers.put(Key.of(1, 1), new byte[1])));
                race.await(syncing::isDone);
                Thread other = race.start(() -> store.write(tx -> hasBegun.set(true)));
                race.await(() -> other.getState() == Thread.State.WAITING || !other.isAlive());
                beganDuringSync = hasBegun.get();
                fails.complete(false);
            }

            assertThat(beganDuringSync).isTrue();
            assertThat(watch.isChanged()).isFalse();
        }
    }
}
