package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.sim.SimulatedDisk;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OpenTransactionTest {
    private static final byte[] VALUE = {1};

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final Store store = disk.openStore();
    private final Index timers = TestStores.loadTimers(store, 0, 10);

    @Test
    void itReadsItsOwnWritesAndNobodyElseDoesUntilItCommits() {
        try (OpenTransaction tx = store.begin()) {
            Index inside = tx.index("timers");
            inside.put(Key.of(20, 20), VALUE);
            inside.deleteRange(Range.all().before(Key.of(5)));
            tx.watermark("offset").advance(Key.of(7));

            assertThat(inside.count(Range.all())).isEqualTo(6);
            assertThat(tx.watermark("offset").doneThrough()).contains(Key.of(7));
            assertThat(timers.count(Range.all())).isEqualTo(10);
            assertThat(store.watermarkNames()).isEmpty();
            tx.commit();

            assertThatIllegalStateException()
                    .isThrownBy(() -> inside.count(Range.all()))
                    .withMessageContaining("ended");
            assertThatIllegalStateException().isThrownBy(tx::commit).withMessageContaining("ended");
        }
        Store recovered = disk.afterPowerCut().openStore();
        assertThat(recovered.verify().rows()).isEqualTo(6);
        assertThat(recovered.watermark("offset").doneThrough()).contains(Key.of(7));
    }

    @Test
    void oneLargerThanMemoryLeavesAllOrNothingAtEveryCrash() {
        Set<Long> survivors = new TreeSet<>();
        OpenTransaction tx = store.begin();
        disk.beforeEachStep(
                step -> survivors.add(disk.afterPowerCut().openStore().verify().rows()));
        fill(tx, 3000);
        assertThat(survivors).as("It has spilled").containsExactly(10L);
        tx.commit();

        assertThat(survivors).containsExactly(10L, 3000L);
    }

    @Test
    void closingItRollsBack() {
        long usedBytes = store.stats().usedBytes();
        OpenTransaction tx = store.begin();
        fill(tx, 3000);
        tx.close();
        tx.close();

        assertThat(store.verify().rows()).isEqualTo(10);
        assertThat(store.stats().usedBytes()).isEqualTo(usedBytes);
    }

    @Test
    void closingTheStoreRollsItBackAndEndsTheWaitOfOtherWriters() {
        OpenTransaction tx = store.begin();
        fill(tx, 3000);
        CompletableFuture<Void> waiting = waitingWriter();
        store.close();

        assertThatThrownBy(waiting::join).hasCauseInstanceOf(IllegalStateException.class);
        assertThatIllegalStateException().isThrownBy(tx::commit).withMessageContaining("closed");
        tx.close();
        assertThat(disk.openStore().verify().rows()).isEqualTo(10);
    }

    @Test
    void otherWritersAndIdleWorkWaitForItAndItsOwnThreadIsRefused() {
        OpenTransaction tx = store.begin();
        fill(tx, 100);
        CompletableFuture<Void> waiting = waitingWriter();
        for (int ticks = 0; ticks < 12; ticks++) {
            disk.background().tick();
            disk.background().finishWork();
        }

        assertThat(store.isInTransaction()).isTrue();
        assertThatIllegalStateException().isThrownBy(() -> timers.put(Key.of(1, 2), VALUE));
        assertThatIllegalStateException().isThrownBy(store::begin);
        assertThat(timers.count(Range.all())).isEqualTo(10);
        tx.commit();
        waiting.join();
        assertThat(store.verify().rows()).isEqualTo(101);
    }

    @Test
    void threadsCanShareItAndAnotherCanCommit() {
        OpenTransaction tx = store.begin();
        Index inside = tx.index("timers");
        LongStream.range(10, 2000).parallel().forEach(row -> inside.put(Key.of(row, row), VALUE));
        onNewThread(tx::commit).join();

        assertThat(store.isInTransaction()).isFalse();
        assertThat(store.verify().rows()).isEqualTo(2000);
    }

    @Test
    void afterAFailedWriteItCannotCommitAndTheStoreGoesOn() {
        OpenTransaction tx = store.begin();
        disk.setFreeBytes(0);
        assertThatThrownBy(() -> fill(tx, 100_000)).isInstanceOf(StoreFullException.class);
        assertThatIllegalStateException().isThrownBy(tx::commit).withCauseInstanceOf(StoreFullException.class);

        assertThat(timers.delete(Key.of(0, 0))).isTrue();
        assertThat(store.verify().rows()).isEqualTo(9);
    }

    @Test
    void anOwnerCanActInItButNotEndItMeanwhile() {
        Owner owner = store.acquire("shard", "timers");
        try (OpenTransaction tx = store.begin()) {
            assertThatThrownBy(() -> fill(tx, 20)).isInstanceOf(FencedException.class);
            Index kept = owner.computeIn(tx, owned -> {
                assertThatIllegalStateException().isThrownBy(tx::commit);
                owned.index("timers").put(Key.of(50, 50), VALUE);
                return owned.index("timers");
            });
            onNewThread(() -> assertThat(kept.count(Range.all())).isEqualTo(11)).join();
            tx.commit();
        }
        assertThat(timers.count(Range.all())).isEqualTo(11);
    }

    private static void fill(Transaction tx, long rows) {
        Index inside = tx.index("timers");
        LongStream.range(10, rows).forEach(row -> inside.put(Key.of(row, row), TestStores.valueFor(row)));
    }

    private CompletableFuture<Void> waitingWriter() {
        CompletableFuture<Thread> started = new CompletableFuture<>();
        CompletableFuture<Void> done = onNewThread(() -> {
            started.complete(Thread.currentThread());
            timers.put(Key.of(-1, -1), VALUE);
        });
        while (started.join().getState() != Thread.State.WAITING && !done.isDone()) {
            Thread.onSpinWait();
        }
        assertThat(done).isNotDone();
        return done;
    }

    private static CompletableFuture<Void> onNewThread(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }
}
