package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Cursor;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedGrowthTest {
    private static final long MIB = 1 << 20;

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMillionJobsThroughAThousandRowsStopGrowingTheFiles(boolean holdsSnapshot) {
        try (Store store = TestStores.openPaused(directory, BUFFERED)) {
            TestStores.loadTimers(store, 0, 1000);
            Snapshot old = store.snapshot();
            if (!holdsSnapshot) {
                old.close();
            }
            long[] sizes = sizesByQuarter(10_000, batch -> cycleJobs(store, batch * 100L));
            System.out.println("Bytes after each 250,000 jobs: " + Arrays.toString(sizes));

            assertThat(sizes[3]).isLessThan(sizes[1] + MIB / 4).isLessThan(18 * MIB);
            assertThat(store.verify().rows()).isEqualTo(1000);
            if (holdsSnapshot) {
                assertThat(old.index("timers").stream(Range.all().before(Key.of(1000))))
                        .hasSize(1000);
            }
        }
    }

    /** Half the jobs go one by one, and half by range. */
    private static void cycleJobs(Store store, long first) {
        store.write(tx -> {
            Index jobs = tx.index("timers");
            for (long job = first; job < first + 100; job++) {
                jobs.put(Key.of(job + 1000, job + 1000), TestStores.valueFor(job));
                if (job < first + 50) {
                    jobs.delete(Key.of(job, job));
                }
            }
            jobs.deleteRange(Range.all().before(Key.of(first + 100)));
        });
    }

    @Test
    void randomRewritesLevelOffUnderAnOldSnapshotAndComingAndGoingOnes() {
        SplittableRandom random = new SplittableRandom(1);
        try (Store store = TestStores.openTiny(directory, 1)) {
            Index timers = TestStores.loadTimers(store, 0, 1000);
            Snapshot old = store.snapshot();
            Snapshot[] recent = {store.snapshot()};
            long[] sizes = sizesByQuarter(3000, step -> {
                long row = step < 1000 ? step : random.nextInt(1000);
                timers.put(Key.of(row, row), new byte[row % 50 == 0 ? 9000 : 32]);
                if (step % 50 == 0) {
                    recent[0].close();
                    recent[0] = store.snapshot();
                }
            });
            assertThat(sizes[3]).isLessThanOrEqualTo(sizes[1] + sizes[1] / 8);
            assertThat(sizes[3]).isLessThan(3 * store.stats().usedBytes());
            assertThat(old.index("timers").stream(Range.all()))
                    .allMatch(row -> Arrays.equals(
                            row.value(), TestStores.valueFor(row.key().getLong(0))));
            store.verify();
        }
    }

    @Test
    void rollbacksDroppedIndexesAndWatermarksLeaveNothingBehind() {
        try (Store store = TestStores.openTiny(directory, 1)) {
            long[] sizes = sizesByQuarter(32, step -> {
                TestStores.loadTimers(store, 0, 1000).put(Key.of(-1, -1), new byte[80_000]);
                rollBackALargeWrite(store);
                store.watermark("done").advance(Key.of(step));
                store.dropIndex("timers");
            });
            assertThat(sizes[3]).isEqualTo(sizes[1]);
            store.verify();
        }
    }

    private static void rollBackALargeWrite(Store store) {
        try {
            store.write(tx -> {
                tx.index("timers").put(Key.of(-2, -2), new byte[80_000]);
                throw new UnsupportedOperationException();
            });
        } catch (UnsupportedOperationException expected) {
            // It is there to cause the rollback.
        }
    }

    @Test
    void aMillionValuesOfMixedSizesNeedNoSizingAndAreAllReadable() {
        try (Store store = Store.open(directory, BUFFERED)) {
            store.index("values", Column.int64("lane"), Column.int64("number"));
            for (int batch = 0; batch < 20; batch++) {
                int first = batch * 50_000;
                store.write(tx -> {
                    Index values = tx.index("values");
                    for (int number = first; number < first + 50_000; number++) {
                        values.put(Key.of(number % 101, number), mixedValue(number));
                    }
                });
            }
        }
        try (Store store = Store.open(directory);
                Snapshot snapshot = store.snapshot();
                Cursor cursor = snapshot.cursor("values", Range.all())) {
            int right = 0;
            while (cursor.next()) {
                right += Arrays.equals(cursor.row().value(), mixedValue((int) cursor.keyLong(1))) ? 1 : 0;
            }
            assertThat(right).isEqualTo(1_000_000);
            assertThat(store.verify().rows()).isEqualTo(1_000_000);
        }
    }

    /** Mostly under 64 bytes, with some around the size of a page and a few up to 2 MiB. */
    private static byte[] mixedValue(int number) {
        SplittableRandom random = new SplittableRandom(number);
        int limit = number % 100_000 == 0 ? 2 << 20 : number % 300 == 0 ? 10_000 : 64;
        byte[] value = new byte[random.nextInt(limit)];
        random.nextBytes(value);
        return value;
    }

    private long[] sizesByQuarter(int steps, IntConsumer step) {
        long[] sizes = new long[4];
        for (int quarter = 0; quarter < 4; quarter++) {
            for (int i = quarter * steps / 4; i < (quarter + 1) * steps / 4; i++) {
                step.accept(i);
            }
            sizes[quarter] = StoreFiles.bytesIn(directory);
        }
        return sizes;
    }
}
