package dev.tidemark.space;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A small write is refused only when it cannot fit, though the logs have grown into the disk since it was last asked. */
class LastOfTheDiskTest {
    private static final int ROWS_PER_COMMIT = 6;

    private final SeededBackground background = new SeededBackground(1);
    private final SplittableRandom random = new SplittableRandom(1);
    private long rows;

    @ParameterizedTest(name = "{0} MB, values of {1} bytes, scattered {2}, {3} steps beside each commit")
    @CsvSource({
        "64, 3000, true, 1",
        "64, 3000, false, 9",
        "48, 3000, true, 0",
        "16, 3000, true, 9",
        "16, 900, true, 1",
        "12, 9000, true, 0",
        "10, 200, true, 1"
    })
    void nothingMoreFitsAfterTheFirstRefusal(int megabytes, int valueBytes, boolean isScattered, int steps) {
        SimulatedDisk disk = new SimulatedDisk(1);
        disk.setFreeBytes((long) megabytes << 20);
        try (Store store = TestStores.open(disk, TestStores.BUFFERED, TestStores.standard(background))) {
            store.index("rows", Column.int64("key"));
            while (tryCommit(store, valueBytes, isScattered)) {
                for (int step = 0; step < steps; step++) {
                    background.step();
                }
            }
            long atFirstRefusal = rows;
            for (int refusals = 0; refusals < 5; ) {
                refusals += tryCommit(store, valueBytes, isScattered) ? 0 : 1;
            }
            // A commit that splits no leaf may fit where another did not, and on a full disk copies borrow from the
            // reserve.
            assertThat((rows - atFirstRefusal) * valueBytes)
                    .as("bytes that fitted after the first %d rows", atFirstRefusal)
                    .isLessThanOrEqualTo(40 * 4096);
            assertThat(store.verify().rows()).isEqualTo(rows);
        }
    }

    private boolean tryCommit(Store store, int valueBytes, boolean isScattered) {
        try {
            store.write(tx -> {
                for (int i = 0; i < ROWS_PER_COMMIT; i++) {
                    tx.index("rows").put(Key.of(isScattered ? random.nextLong() : rows + i), new byte[valueBytes]);
                }
            });
            rows += ROWS_PER_COMMIT;
            return true;
        } catch (StoreFullException full) {
            return false;
        }
    }
}
