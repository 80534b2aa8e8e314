package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tidemark.Column;
import dev.tidemark.Range;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A call about one workflow costs no more in a store of many indexes. */
class WorkflowAllocationTest extends WorkerTestBase {
    private static final int INDEXES = 5000;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @Test
    void noCallOnAQueueCopiesTheNamesOfAllIndexes() {
        assertCopiesNoNames(Map.of(
                "deadCount", timers::deadCount,
                "deadLetters", () -> timers.deadLetters(Range.all(), 1),
                "redrive", () -> timers.redrive(Range.all()),
                "running", timers::running,
                "failedFirings", timers::failedFirings,
                "TimerReader.of", () -> TimerReader.of(store, "q"),
                "runDue", () -> worker().runDue(this::succeed),
                "open", () -> TimerQueue.open(store, timers.owner(), "q", Column.text("tenant"), Column.int64("n"))));
    }

    @Test
    void noCallOnADrainOrABackfillDoes() {
        put("rows", numbers(0, 9));
        Drain.open(store, "d", "rows");
        Backfill job = Backfill.open(store, "job");
        Runnable slice = () -> job.run(Parents.inIndex("rows"), Slice.ofParents(1), parent -> Outcome.DONE);
        slice.run();
        assertCopiesNoNames(Map.of(
                "Drain.open", () -> Drain.open(store, "d", "rows"),
                "DrainReader", () -> DrainReader.of(store, "d").size(),
                "Backfill.run", slice,
                "BackfillReader", () -> BackfillReader.of(store, "job").status()));
    }

    private Map<String, Long> bytesPerCall(Map<String, Runnable> calls) {
        Map<String, Long> least = new HashMap<>();
        for (int round = 0; round < 3; round++) {
            calls.forEach((name, call) -> {
                long before = threads.getCurrentThreadAllocatedBytes();
                call.run();
                least.merge(name, threads.getCurrentThreadAllocatedBytes() - before, Math::min);
            });
        }
        return least;
    }

    private void assertCopiesNoNames(Map<String, Runnable> calls) {
        Map<String, Long> amongFew = bytesPerCall(calls);
        store.write(tx -> numbers(0, INDEXES).forEach(n -> tx.index("index " + n, Column.int64("n"))));
        // A copy takes four bytes or more for each name.
        assertThat(bytesPerCall(calls))
                .allSatisfy((name, bytes) ->
                        assertThat(bytes - amongFew.get(name)).as(name).isLessThan(2L * INDEXES));
    }
}
