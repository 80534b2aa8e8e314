package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.sim.SeededBackground;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A read-only opening beside a writer of scattered batches leaves the image of the deltas in the file. */
class ReadOnlyMemoryTest {
    private static final int ROWS = 300_000;
    private static final byte[] VALUE = new byte[300];
    private static final long MIB = 1 << 20;

    private final SeededBackground background = new SeededBackground(1);
    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void itsMemoryDoesNotGrowWithTheImage(@TempDir Path directory) {
        MemoryPool pool = new MemoryPool(1 << 30, ByteBuffer::allocate);
        try (Store store = TestStores.open(new LocalDisk(directory), BUFFERED, TestStores.standard(background, pool))) {
            store.index("rows", Column.int64("key"));
            store.write(tx ->
                    LongStream.range(0, ROWS).forEach(row -> tx.index("rows").put(Key.of(row), VALUE)));
            // Each page with a delta has a record on the heap, whatever the delta's size.
            long allowed = bytesHeldByAReader(store, directory) + store.stats().usedBytes() / 4096 * 160;
            assertThat(allowed).isLessThan(5 * MIB);
            scatterUntil(store, () -> pool.takenBytes() > 12 * MIB);
            long flushes = store.stats().flushes();
            scatterUntil(store, () -> store.stats().flushes() > flushes);
            assertThat(pool.takenBytes()).as("the writer's deltas").isGreaterThan(12 * MIB);
            assertThat(bytesHeldByAReader(store, directory)).isLessThan(allowed);

            // Only what the log holds is taken into memory.
            scatterUntil(store, () -> store.stats().logBytes() > 2 * MIB);
            assertThat(bytesHeldByAReader(store, directory))
                    .isLessThan(allowed + 2 * store.stats().logBytes());
        }
    }

    private void scatterUntil(Store store, BooleanSupplier isDone) {
        for (int commits = 0; !isDone.getAsBoolean(); commits++) {
            assertThat(commits).isLessThan(5000);
            store.write(tx ->
                    random.ints(200, 0, ROWS).forEach(row -> tx.index("rows").put(Key.of(row), VALUE)));
            background.finishWork();
        }
    }

    private static long bytesHeldByAReader(Store writer, Path directory) {
        return Long.parseLong(ChildJvm.run(
                List.of("-Xmx12m", "-XX:TieredStopAtLevel=1"),
                Reader.class,
                directory,
                sumOfIds(writer.index("rows"))));
    }

    private static long sumOfIds(Index rows) {
        return rows.stream(Range.all().idAbove(ROWS)).mapToLong(Row::id).sum();
    }

    public static final class Reader {
        private Reader() {}

        public static void main(String[] args) {
            Footprint before = Footprint.measure();
            try (Store store = Store.openReadOnly(Path.of(args[0]))) {
                Footprint held = Footprint.measure().since(before);
                assertThat(store.index("rows").count(Range.all())).isEqualTo(ROWS);
                assertThat(sumOfIds(store.index("rows"))).isEqualTo(Long.parseLong(args[1]));
                System.out.println(held.heapBytes() + held.directBytes());
            }
        }
    }
}
