package dev.tidemark.space;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Cursor;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreLockedException;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each program measures a whole JVM, so it gets its own, and fails there. */
class FootprintTest {
    @TempDir
    Path directory;

    @Test
    void aThousandOpenCloseCyclesLeakNoThreadDescriptorOrMemory() {
        System.out.println(ChildJvm.run(List.of("-Xmx64m", "-XX:TieredStopAtLevel=1"), Cycles.class, directory));
    }

    /** The JVM's own limit on direct memory catches a peak between two measurements. */
    @Test
    void aTransactionOfTenTimesTheWriteBufferStaysWithinIt() {
        List<String> flags = List.of("-Xmx24m", "-XX:MaxDirectMemorySize=" + LargeTransaction.BUDGET_BYTES);
        System.out.println(ChildJvm.run(flags, LargeTransaction.class, directory));
    }

    public static final class Cycles {
        /** Reachable, or the collector would find it and the warning would load the logger. */
        private static Cursor leftOpen;

        private Cycles() {}

        public static void main(String[] args) throws IOException {
            Path parent = Path.of(args[0]);
            Files.write(Files.createDirectory(parent.resolve("damaged")).resolve("tidemark.data"), new byte[9000]);
            cycle(parent, 50);
            Footprint before = Footprint.measure();
            cycle(parent, 1000);
            // A timer holds each store for half a second, and the shared threads end a little after the last.
            for (int tries = 0; tries < 600 && hasSharedThread(); tries++) {
                LockSupport.parkNanos(100_000_000);
            }
            Footprint leaked = Footprint.measure().since(before);
            System.out.println("Left by 1,000 cycles: " + leaked);

            assertThat(List.of(leaked.threads(), leaked.descriptors(), leaked.properties(), leaked.mappedBytes()))
                    .allMatch(count -> count <= 0);
            assertThat(leaked.directBytes()).isLessThan(4096);
            assertThat(leaked.heapBytes()).isLessThan(200_000);
            assertThat(StoreFiles.bytesIn(parent.resolve("store"))).isLessThan(2 << 20);
        }

        private static boolean hasSharedThread() {
            return Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().startsWith("tidemark-"));
        }

        /** Leaves a snapshot and a cursor open each time, and now and then takes the paths that fail. */
        private static void cycle(Path parent, int count) {
            for (int i = 0; i < count; i++) {
                try (Store store =
                        Store.open(parent.resolve("store"), i % 2 == 0 ? TestStores.BUFFERED : Options.defaults())) {
                    TestStores.loadTimers(store, 0, 3);
                    leftOpen = store.snapshot().cursor("timers", Range.all());
                    assertThat(leftOpen.next()).isTrue();
                    if (i % 25 == 0) {
                        store.compact();
                        assertThatThrownBy(() -> Store.open(parent.resolve("store")))
                                .isInstanceOf(StoreLockedException.class);
                        assertThatThrownBy(() -> Store.open(parent.resolve("damaged")))
                                .isInstanceOf(CorruptStoreException.class);
                    }
                }
            }
        }
    }

    public static final class LargeTransaction {
        static final int BUDGET_BYTES = 4 << 20;

        private LargeTransaction() {}

        public static void main(String[] args) {
            Path parent = Path.of(args[0]);
            load(parent.resolve("warm-up"), Footprint.measure(), 100_000);
            long held = load(parent.resolve("store"), Footprint.measure(), 10L * BUDGET_BYTES);
            System.out.println("Heap and direct bytes held by 40 MiB of rows, under a budget of 4 MiB: " + held);
            assertThat(held).isBetween(BUDGET_BYTES / 16L, (long) BUDGET_BYTES);
        }

        /** Returns the memory held just before the commit. */
        private static long load(Path directory, Footprint before, long totalBytes) {
            SplittableRandom random = new SplittableRandom(1);
            try (Store store = Store.open(directory, Options.defaults().withWriteBufferBytes(BUDGET_BYTES))) {
                TestStores.timers(store);
                long[] rows = {0};
                Footprint held = store.compute(tx -> {
                    Index timers = tx.index("timers");
                    for (long bytes = 0; bytes < totalBytes; rows[0]++) {
                        byte[] value = new byte[rows[0] % 1000 == 999 ? 100_000 : 400];
                        timers.put(Key.of(random.nextInt(2000), rows[0]), value);
                        bytes += value.length;
                    }
                    return Footprint.measure().since(before);
                });
                assertThat(store.verify().rows()).isEqualTo(rows[0]);
                return held.heapBytes() + held.directBytes();
            }
        }
    }
}
