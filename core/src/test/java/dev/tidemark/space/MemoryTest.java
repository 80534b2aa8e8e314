package dev.tidemark.space;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Cursor;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.concurrency.Race;
import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stores of a process share one budget and a few threads. Each program needs a JVM with its own limits. */
class MemoryTest {
    private static final long MIB = 1 << 20;

    @TempDir
    Path directory;

    private void run(String program, String... flags) {
        List<String> all = Stream.concat(Stream.of(flags), Stream.of("-XX:TieredStopAtLevel=1"))
                .toList();
        System.out.println(program + ": " + ChildJvm.run(all, Programs.class, program, directory));
    }

    @Test
    void writesGoOnInTenMegabytesOfDirectMemoryAndSoDoesTheirRecovery() {
        run("randomPuts", "-Xmx32m", "-XX:MaxDirectMemorySize=10M", "-XX:+DisableExplicitGC");
    }

    @Test
    void writesGoOnWhenTheServiceHasTakenTheDirectMemory() {
        run("crowdedOut", "-Xmx64m", "-XX:MaxDirectMemorySize=16M");
    }

    @Test
    void twentyStoresLoadAndStayOpen() {
        run("twentyStores", "-Xmx256m");
    }

    @Test
    void idleStoresTakeFewThreadsFourDescriptorsEachAndAlmostNoMemory() {
        run("idleStores", "-Xmx128m");
    }

    @Test
    void aClosedStoreHoldsNoBufferThoughItIsStillReferenced() {
        run("closedStore", "-Xmx256m");
    }

    @Test
    void aTransactionThatRolledBackLeavesNoRecordInMemory() {
        run("rolledBack", "-Xmx128m");
    }

    @Test
    void droppedSnapshotsAreReleasedWithAWarning() {
        run("droppedSnapshots", "-Xmx64m");
    }

    @Test
    void compactingAndIdlingLeaveTheWholeBudgetToOthers() {
        MemoryPool pool = new MemoryPool(8 * MIB, ByteBuffer::allocate);
        SeededBackground background = new SeededBackground(1);
        SimulatedDisk disk = new SimulatedDisk(1);
        Store store = TestStores.open(disk, TestStores.BUFFERED, TestStores.standard(background, pool));
        Programs.putRandomly(store, 20, 100);
        assertThat(pool.takenBytes()).isPositive();
        try (Snapshot snapshot = store.snapshot()) {
            store.compact();
            background.idle();
            assertThat(snapshot.index("rows").stream(Range.all())).hasSize(2000);
        }
        background.idle();
        assertThat(pool.takenBytes()).isZero();
        assertThat(disk.openFiles()).isEqualTo(3);
    }

    /** A cursor does not refer to the public snapshot, and must keep its pages all the same. */
    @Test
    void aCursorKeepsTheSnapshotThatWasDropped() {
        try (Store store = TestStores.openTiny(directory, 1)) {
            Index timers = TestStores.loadTimers(store, 0, 1000);
            Cursor cursor = store.snapshot().cursor("timers", Range.all());
            System.gc();
            timers.deleteRange(Range.all());
            TestStores.loadTimers(store, 5000, 9000);
            for (long row = 0; row < 1000; row++) {
                assertThat(cursor.next() ? cursor.valueLong(0) : -1).isEqualTo(row);
            }
            assertThat(store.stats().openSnapshots()).isOne();
            cursor.close();
        }
    }

    @SuppressWarnings("ReachabilityFenceUsage") // A program that throws has failed anyway.
    public static final class Programs {
        private static final Random RANDOM = new Random(1);

        private Programs() {}

        public static void main(String[] args) {
            Path parent = Path.of(args[1]);
            switch (args[0]) {
                case "randomPuts" -> randomPuts(parent);
                case "crowdedOut" -> crowdedOut(parent);
                case "twentyStores" -> twentyStores(parent);
                case "idleStores" -> idleStores(parent);
                case "closedStore" -> closedStore(parent);
                case "rolledBack" -> rolledBack(parent);
                default -> droppedSnapshots(parent);
            }
        }

        private static Store open(Path directory) {
            return Store.open(directory, TestStores.BUFFERED);
        }

        private static Store putRandomly(Store store, int commits, int perCommit) {
            store.index("rows", Column.uuid("id"));
            for (int commit = 0; commit < commits; commit++) {
                store.write(tx -> {
                    Index rows = tx.index("rows");
                    for (int i = 0; i < perCommit; i++) {
                        rows.put(Key.of(new UUID(RANDOM.nextLong(), RANDOM.nextLong())), new byte[32]);
                    }
                });
            }
            return store;
        }

        private static void randomPuts(Path parent) {
            try (Store store =
                    putRandomly(TestStores.openPaused(parent.resolve("store"), TestStores.BUFFERED), 2000, 100)) {
                assertThat(store.verify().rows()).isEqualTo(200_000);
                System.out.println(store.stats().logBytes() + " bytes of log are replayed");
                try (Store recovered =
                        open(StoreFiles.copyAsIfKilled(parent.resolve("store"), parent.resolve("killed")))) {
                    assertThat(recovered.verify().rows()).isEqualTo(200_000);
                }
            }
        }

        private static void crowdedOut(Path parent) {
            List<Store> stores = IntStream.range(0, 8)
                    .mapToObj(i -> open(parent.resolve("" + i)))
                    .toList();
            ByteBuffer taken = ByteBuffer.allocateDirect(
                    (int) (16 * MIB - Footprint.measure().directBytes()));
            try (Race race = new Race()) {
                stores.forEach(store -> race.start(() ->
                        assertThat(putRandomly(store, 50, 100).verify().rows()).isEqualTo(5000)));
            }
            Reference.reachabilityFence(taken);
        }

        private static void twentyStores(Path parent) {
            List<Store> stores = IntStream.range(0, 20)
                    .mapToObj(i -> putRandomly(open(parent.resolve("" + i)), 1, 100_000))
                    .toList();
            assertThat(stores).allMatch(store -> store.stats().rows() == 100_000);
            System.out.println(Footprint.measure());
        }

        private static void idleStores(Path parent) {
            // Loads the classes, since that opens jars.
            putRandomly(open(parent.resolve("first")), 3, 50).close();
            assertThat(Footprint.measure().threads()).isPositive();
            Footprint before = Footprint.measure();
            List<Store> stores = IntStream.range(0, 200)
                    .mapToObj(i -> putRandomly(open(parent.resolve("" + i)), 3, 50))
                    .toList();
            Footprint idle = Footprint.measure().since(before);
            for (int tries = 0; tries < 240 && (idle.directBytes() > MIB || idle.threads() > 4); tries++) {
                LockSupport.parkNanos(500_000_000);
                idle = Footprint.measure().since(before);
            }
            System.out.println(idle);
            assertThat(idle.directBytes()).isLessThanOrEqualTo(MIB);
            assertThat(idle.threads()).isLessThanOrEqualTo(4);
            // The JVM opens a few of its own.
            assertThat(idle.descriptors()).isLessThanOrEqualTo(4L * stores.size() + 10);
            assertThat(idle.heapBytes()).isLessThan(50_000L * stores.size());
        }

        private static void closedStore(Path parent) {
            Footprint before = Footprint.measure();
            Store store = putRandomly(TestStores.openPaused(parent, TestStores.BUFFERED), 50, 1000);
            assertThat(Footprint.measure().since(before).directBytes()).isGreaterThan(MIB);
            store.close();
            Footprint closed = Footprint.measure().since(before);
            System.out.println(closed);
            assertThat(closed.directBytes()).isLessThan(100_000);
            Reference.reachabilityFence(store);
        }

        private static void rolledBack(Path parent) {
            List<Store> stores = IntStream.range(0, 10)
                    .mapToObj(i -> putRandomly(open(parent.resolve("" + i)), 0, 0))
                    .toList();
            Footprint before = Footprint.measure();
            for (Store store : stores) {
                assertThatThrownBy(() -> store.write(tx -> {
                            tx.index("rows").put(Key.of(new UUID(0, 0)), new byte[900_000]);
                            tx.index("missing");
                        }))
                        .isInstanceOf(IllegalArgumentException.class);
            }
            assertThat(Footprint.measure().since(before).heapBytes()).isLessThan(400_000L * stores.size());
            stores.forEach(Store::close);
        }

        private static void droppedSnapshots(Path parent) {
            List<String> warnings = new CopyOnWriteArrayList<>();
            Logger logger = Logger.getLogger("dev.tidemark");
            logger.setFilter(record -> !warnings.add(record.getMessage()));
            try (Store store = open(parent)) {
                Index timers = TestStores.loadTimers(store, 0, 50_000);
                for (int i = 0; i < 10_000; i++) {
                    store.snapshot().indexNames();
                    int row = RANDOM.nextInt(50_000);
                    timers.put(Key.of(row, row), TestStores.valueFor(i));
                    if (i % 500 == 0) {
                        System.gc();
                    }
                }
                while (store.stats().openSnapshots() > 0) {
                    System.gc();
                }
                System.out.println(store.stats());
                assertThat(store.stats().dataFileBytes())
                        .isLessThan(5 * store.stats().usedBytes());
                assertThat(warnings).anyMatch(warning -> warning.contains("never closed"));
            }
            Reference.reachabilityFence(logger);
        }
    }
}
