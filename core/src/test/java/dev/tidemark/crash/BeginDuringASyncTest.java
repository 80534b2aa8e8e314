package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.OpenTransaction;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BeginDuringASyncTest {
    @Test
    void anOpenTransactionNeverShowsACommitWhoseSyncThenFails() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Store store = disk.openStore();
        Index timers = TestStores.loadTimers(store, 0, 10);
        CompletableFuture<Void> syncing = new CompletableFuture<>();
        CompletableFuture<Boolean> fails = new CompletableFuture<>();
        disk.failWhen(step -> step.isSync() && syncing.complete(null) && fails.join());
        CompletableFuture<Void> put = CompletableFuture.runAsync(
                () -> timers.put(Key.of(20, 20), new byte[1]), task -> new Thread(task).start());
        syncing.join();

        CompletableFuture<Long> seen = new CompletableFuture<>();
        Thread reader = new Thread(() -> {
            try (OpenTransaction tx = store.begin()) {
                seen.complete(tx.index("timers").count(Range.all()));
            } catch (RuntimeException failure) {
                seen.completeExceptionally(failure);
            }
        });
        reader.start();
        while (reader.getState() != Thread.State.WAITING && !seen.isDone()) {
            Thread.onSpinWait();
        }
        fails.complete(true);

        assertThat(put.handle((result, failure) -> failure).join()).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThat(seen.handle((rows, failure) -> failure).join()).isInstanceOf(OutcomeUnknownException.class);
    }
}
