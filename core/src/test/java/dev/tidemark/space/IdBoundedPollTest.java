package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.pagesReadBy;
import static dev.tidemark.TestStores.valueFor;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A poll with a bound on ids reads the pages of the rows that it returns, however many rows have been dealt with before them. */
class IdBoundedPollTest {
    /** About 1,500 leaves, in three levels. */
    private static final int ROWS = 100_000;

    private static final int POLLED = 20;

    enum Treatment {
        REWRITE,
        DELETE
    }

    private final SeededBackground background = new SeededBackground(1);
    private final Store store = TestStores.open(new SimulatedDisk(1), BUFFERED, TestStores.standard(background));
    private final Index timers = loadTimers(store, 0, ROWS);

    @AfterEach
    void close() {
        store.close();
    }

    @ParameterizedTest(name = "{0} one in {1}, reversed {2}, in one transaction {3}")
    @CsvSource({
        "REWRITE, 1, false, false", "REWRITE, 1, true, true", "REWRITE, 100, true, false", "REWRITE, 100, false, true",
        "DELETE, 1, true, false", "DELETE, 1, false, true", "DELETE, 100, false, false", "DELETE, 100, true, true"
    })
    void aPollForOldRowsSkipsThoseThatAreDone(Treatment treatment, int oneIn, boolean reversed, boolean inOne) {
        long bound = timers.lastId();
        rewriteAllBut(oneIn);
        pollUntilEmpty(Range.all().idAtMost(bound), treatment, oneIn, reversed, inOne);
    }

    /** Rewriting would keep a row within such a range. */
    @ParameterizedTest(name = "one in {0}, reversed {1}, in one transaction {2}")
    @CsvSource({"2, false, false", "2, true, true", "100, true, false", "100, false, true"})
    void aPollForNewRowsSkipsThoseThatAreDeleted(int oneIn, boolean reversed, boolean inOne) {
        long bound = timers.lastId();
        for (long row = 0; row < ROWS; row += oneIn) {
            timers.put(Key.of(row, row), valueFor(0));
        }
        pollUntilEmpty(Range.all().idAbove(bound), Treatment.DELETE, oneIn, reversed, inOne);
    }

    private void rewriteAllBut(int oneIn) {
        store.write(tx -> LongStream.range(0, ROWS)
                .filter(row -> row % oneIn != 0)
                .forEach(row -> tx.index("timers").put(Key.of(row, row), valueFor(0))));
    }

    private void pollUntilEmpty(Range ids, Treatment treatment, int oneIn, boolean reversed, boolean inOne) {
        Range range = reversed ? ids.reversed() : ids;
        // The leaves of the rows, at 50 or more to a leaf, and a few descents.
        long allowed = Math.min(POLLED, POLLED * oneIn / 50) + 12L;
        Consumer<Consumer<Index>> inATransaction = work -> store.write(tx -> work.accept(tx.index("timers")));
        if (inOne) {
            // A transaction's pages are counted when it ends, so only their sum shows.
            int polls = ROWS / oneIn / POLLED;
            long pages = pagesReadBy(
                    store,
                    () -> inATransaction.accept(index -> {
                        for (int poll = 0; poll < polls; poll++) {
                            treat(index, index.page(range, POLLED).rows(), treatment);
                        }
                    }));
            assertThat(pages).isLessThan(polls * (allowed + 4L * POLLED));
        } else {
            for (int left = ROWS / oneIn; left > 0; left -= POLLED) {
                long before = store.stats().pagesRead();
                List<Row> rows = timers.page(range, POLLED).rows();
                assertThat(store.stats().pagesRead() - before)
                        .as("with %d rows left", left)
                        .isLessThanOrEqualTo(allowed);
                inATransaction.accept(index -> treat(index, rows, treatment));
                background.step();
            }
        }
        assertThat(pagesReadBy(
                        store,
                        () -> assertThat(timers.page(range, POLLED).rows()).isEmpty()))
                .isLessThanOrEqualTo(3);
    }

    private static void treat(Index index, List<Row> rows, Treatment treatment) {
        assertThat(rows).hasSize(POLLED);
        for (Row row : rows) {
            if (treatment == Treatment.DELETE) {
                index.delete(row.key());
            } else {
                index.put(row.key(), row.value());
            }
        }
    }
}
