package dev.tidemark;

import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.pagesReadBy;
import static dev.tidemark.TestStores.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Pages by their offset. The random histories compare them with a model; these tests hold their edges and their cost. */
class PageAtTest extends WithStore {
    private static final int ROWS = 200_000;
    private static final List<Range> BOTH_WAYS =
            List.of(Range.all(), Range.all().reversed());

    @Test
    void itsTokensLeadOnAndBack() {
        Index timers = loadTimers(store, 0, 10);
        Range range = Range.all().from(Key.of(1)).before(Key.of(9)).reversed();
        Page page = timers.pageAt(range, 3, 2);

        assertThat(times(page)).containsExactly(5L, 4L);
        assertThat(times(timers.page(range, page.next().orElseThrow(), 9))).containsExactly(3L, 2L, 1L);
        assertThat(times(timers.page(range, page.previous().orElseThrow(), 9))).containsExactly(8L, 7L, 6L);
        assertThat(timers.count(page.covered())).isEqualTo(2);
        assertThat(timers.pageAt(range, 0, 2).previous()).isEmpty();
        assertThat(timers.pageAt(range, 6, 2).truncated()).isFalse();
    }

    @Test
    void pastTheEndItIsEmptyAndLeadsBackToTheLastRows() {
        Index timers = loadTimers(store, 0, 10);
        for (Range range : BOTH_WAYS) {
            for (long offset : new long[] {10, 11, Long.MAX_VALUE}) {
                Page page = timers.pageAt(range, offset, 3);
                assertThat(page.rows()).isEmpty();
                assertThat(page.truncated()).isFalse();
                assertThat(timers.page(range, page.previous().orElseThrow(), 3).rows())
                        .isEqualTo(timers.pageAt(range, 7, 3).rows());
            }
        }
        assertThat(timers.pageAt(Range.all().from(Key.of(10)), 1, 3).previous()).isEmpty();
    }

    @Test
    void aNegativeOffsetIsRefused() {
        Index timers = loadTimers(store, 0, 1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> timers.pageAt(Range.all(), -1, 1))
                .withMessageContaining("offset");
    }

    @Test
    void anyOffsetCostsTwoDescents() {
        Index timers = loadTimers(store, 0, ROWS);
        int depth = store.verify().depth();
        assertCheap(timers, BOTH_WAYS, 2 * depth + 2);

        Range bounded = Range.all().after(Key.of(77)).idAtMost(timers.lastId() - 1234);
        assertCheap(timers, List.of(bounded, bounded.reversed()), 3 * depth + 2);
    }

    @Test
    void deltasAddNoPagesAndAnOldSnapshotKeepsItsOffsets() {
        Index timers = loadTimers(store, 0, ROWS);
        int depth = store.verify().depth();
        try (Snapshot old = store.snapshot()) {
            for (long time = 0; time < ROWS; time += 100) {
                timers.delete(Key.of(time, time));
            }
            assertCheap(timers, BOTH_WAYS, 2 * depth + 2);
            assertCheap(old.index("timers"), BOTH_WAYS, 2 * depth + 2);
            assertThat(times(timers.pageAt(Range.all(), 99_000, 1))).containsExactly(100_001L);
            assertThat(times(old.index("timers").pageAt(Range.all(), 99_000, 1)))
                    .containsExactly(99_000L);
        }
    }

    @Test
    void aTransactionCountsItsOwnWrites() {
        loadTimers(store, 0, ROWS);
        try (OpenTransaction tx = store.begin()) {
            Index timers = tx.index("timers");
            timers.deleteRange(Range.all().from(Key.of(10)).before(Key.of(50_010)));
            timers.delete(Key.of(70_000, 70_000));
            timers.put(Key.of(-1, 0), EMPTY);
            assertThat(times(timers.pageAt(Range.all(), 100_000, 1))).containsExactly(150_000L);
            assertThat(times(timers.pageAt(Range.all().reversed(), 149_999, 2))).containsExactly(-1L);
        }
    }

    private void assertCheap(IndexReader index, List<Range> ranges, int mostPages) {
        for (Range range : ranges) {
            long count = index.count(range);
            for (long offset : new long[] {1, 4_999, count / 2, count - 51, count - 1}) {
                assertThat(pagesReadBy(store, () -> index.pageAt(range, offset, 50)))
                        .as("pages at %d of %s", offset, range)
                        .isBetween(1L, (long) mostPages);
            }
        }
    }
}
