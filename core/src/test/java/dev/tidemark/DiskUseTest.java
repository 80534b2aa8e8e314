package dev.tidemark;

import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.timers;
import static dev.tidemark.TestStores.valueFor;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiskUseTest extends WithStore {
    @Test
    void anOrderedLoadTakesLessThanItsRowsOf48Bytes() {
        loadTimers(store, 0, 1_000_000);
        assertThat(store.stats().usedBytes()).isLessThan(47_000_000);
    }

    @Test
    void keysShareTheirPrefix() {
        Index files = store.index("files", Column.text("path"));
        store.write(tx -> {
            for (int i = 100_000; i < 150_000; i++) {
                tx.index("files").put(Key.of("/var/lib/a-service/tenants/acme/uploads/2030/" + i), EMPTY);
            }
        });
        assertThat(files.get(Key.of("/var/lib/a-service/tenants/acme/uploads/2030/123456")))
                .isPresent();
        assertThat(store.stats().usedBytes()).isLessThan(50_000 * 20);
    }

    @ParameterizedTest
    @CsvSource({
        "2048, 100",
        "2100, 1",
        "2800, 100",
        "3399, 100",
        "3400, 100",
        "4096, 1",
        "6100, 100",
        "7000, 100",
        "8192, 100"
    })
    void valuesOfTwoToEightKibibytesWasteUnderAQuarter(int valueBytes, int perCommit) {
        timers(store);
        for (int first = 0; first < 500; first += perCommit) {
            int from = first;
            store.write(tx -> {
                for (int i = from; i < from + perCommit; i++) {
                    tx.index("timers").put(Key.of(i, i), new byte[valueBytes]);
                }
            });
        }
        assertThat(store.stats().usedBytes()).isLessThan(500L * valueBytes * 5 / 4);
    }

    /** Three fit in a leaf, and splitting alone would leave seven in three. */
    @Test
    void aFullLeafSharesWithANeighbourBeforeItSplits() {
        timers(store);
        SplittableRandom random = new SplittableRandom(1);
        store.write(tx -> {
            for (int i = 0; i < 6000; i++) {
                tx.index("timers").put(Key.of(random.nextLong(), i), new byte[1100]);
            }
        });
        assertThat(store.stats().usedBytes()).isLessThan(6000L * 4096 * 2 / 5);
    }

    @Test
    void rewritingEveryRowTakesNoMoreRoom() {
        loadTimers(store, 0, 50_000);
        long loaded = store.stats().usedBytes();
        reopen();
        loadTimers(store, 0, 50_000);
        // The last leaf has too few rows to fill its delta, which counts as a page until it is folded.
        assertThat(store.stats().usedBytes()).isLessThanOrEqualTo(loaded + 4096);
        reopen();
        assertThat(store.stats().usedBytes()).isLessThanOrEqualTo(loaded);
    }

    @Test
    void ascendingRunsFillTheirLeavesWhereverTheyAre() {
        timers(store).put(Key.of(Long.MAX_VALUE, 0), valueFor(0));
        store.write(tx -> {
            for (int i = 0; i < 200_000; i++) {
                tx.index("timers").put(Key.of(i % 4, i), valueFor(i));
            }
        });
        assertThat(store.stats().usedBytes()).isLessThan(200_000 * 52);
    }

    @Test
    void aDescendingRunAfterAFullLeafStillHalfFillsItsLeaves() {
        loadTimers(store, 0, 92);
        store.write(tx -> {
            for (int i = 100_000; i >= 92; i--) {
                tx.index("timers").put(Key.of(i, i), valueFor(i));
            }
        });
        assertThat(store.stats().usedBytes()).isLessThan(100_000 * 100);
    }

    @Test
    void deletingRowsOneByOneMergesTheirLeaves() {
        loadTimers(store, 0, 100_000);
        store.write(tx -> {
            for (int i = 0; i < 100_000; i++) {
                if (i % 100 != 0) {
                    tx.index("timers").delete(Key.of(i, i));
                }
            }
        });
        assertThat(store.stats().usedBytes()).isLessThan(1000 * 200);
    }
}
