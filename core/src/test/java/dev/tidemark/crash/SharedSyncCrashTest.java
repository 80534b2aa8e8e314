package dev.tidemark.crash;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.store.Background;
import dev.tidemark.internal.store.SharedThreads;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SimulatedDisk;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Power cuts while one thread syncs for others. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharedSyncCrashTest {
    private record Cut(long promisedRows, SimulatedDisk survivor) {}

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void whatAWriterWasToldOrAReaderSawSurvives() {
        Store store = disk.openStore();
        Index timers = TestStores.timers(store);
        AtomicLong acknowledged = new AtomicLong();
        Queue<Cut> cuts = new ConcurrentLinkedQueue<>();
        disk.beforeEachStep(step -> {
            // On another thread, since the writer's own also sees what awaits its sync.
            long seen = CompletableFuture.supplyAsync(() -> timers.count(Range.all()))
                    .join();
            cuts.add(new Cut(Math.max(acknowledged.get(), seen), disk.afterPowerCut()));
            if (step.isSync()) {
                LockSupport.parkNanos(500_000);
            }
        });
        Runnable writer = () -> {
            for (int i = 0; i < 40; i++) {
                acknowledged.accumulateAndGet(appendRow(store), Math::max);
            }
        };
        List<CompletableFuture<Void>> writers = Stream.generate(
                        () -> CompletableFuture.runAsync(writer, task -> new Thread(task).start()))
                .limit(4)
                .toList();
        writers.forEach(CompletableFuture::join);

        assertEquals(160, acknowledged.get());
        for (Cut cut : cuts) {
            long rows = cut.survivor.openStore().verify().rows();
            assertTrue(rows >= cut.promisedRows, rows + " rows survived of " + cut.promisedRows);
        }
    }

    @Test
    void aBufferedCommitBecomesDurableUnasked() {
        try (Store store = TestStores.open(disk, TestStores.BUFFERED, Tuning.standard())) {
            TestStores.timers(store);
            store.sync();
            appendRow(store);
            long steps = disk.steps();

            while (!survivesEveryCut()) {
                LockSupport.parkNanos(200_000_000);
            }
            assertTrue(
                    disk.steps() <= steps + 6, "It took more than two syncs, each with its seal and that one's sync");
        }
    }

    private boolean survivesEveryCut() {
        return Stream.generate(disk::afterPowerCut)
                .limit(30)
                .allMatch(survivor -> survivor.openStore().stats().rows() == 1);
    }

    private static long appendRow(Store store) {
        return store.compute(tx -> {
            Index timers = tx.index("timers");
            long rows = timers.count(Range.all()) + 1;
            timers.put(Key.of(rows, rows), new byte[200]);
            return rows;
        });
    }

    @Test
    void stalledDisksHoldUpNoOtherStoresSync() {
        CountDownLatch stalled = new CountDownLatch(12);
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try {
            for (int seed = 0; seed < 12; seed++) {
                SimulatedDisk slow = new SimulatedDisk(seed);
                Store store = TestStores.open(slow, TestStores.BUFFERED, TestStores.tiny(seed, SharedThreads.INSTANCE));
                slow.beforeEachStep(step -> {
                    if (step.isSync() && Thread.currentThread().getName().equals("tidemark-sync")) {
                        stalled.countDown();
                        released.join();
                    }
                });
                TestStores.timers(store);
            }
            assertDoesNotThrow(() -> stalled.await());
        } finally {
            released.complete(true);
        }
    }

    @Test
    void aBufferedCommitIsSyncedByItsWriterWhenNoTimerCanBeStarted() {
        Background threadless = new Background() {
            @Override
            public void repeat(BooleanSupplier step) {}

            @Override
            public void runShortly(Runnable task) {
                throw new OutOfMemoryError("unable to create native thread");
            }

            @Override
            public void pause(long nanos) {}
        };
        Store store = TestStores.open(disk, TestStores.BUFFERED, TestStores.tiny(1, threadless));
        TestStores.timers(store);
        appendRow(store);
        assertTrue(survivesEveryCut());
    }
}
