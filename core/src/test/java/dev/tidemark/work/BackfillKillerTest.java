package dev.tidemark.work;

import static dev.tidemark.work.BackfillTestBase.listed;
import static dev.tidemark.work.BackfillTestBase.number;
import static dev.tidemark.work.StoreTestBase.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parents whose handlers kill the process, every time. */
class BackfillKillerTest {
    private static final Set<Long> KILLERS = Set.of(1L, 2L, 17L);
    private static final long KEPT = 5;

    private SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void theParentBehindAKillerRunsAtTheThirdStart(@TempDir Path dir) {
        List<String> starts = new ArrayList<>();
        for (int start = 0; start < 3; start++) {
            starts.add(ChildJvm.run(List.of("-XX:TieredStopAtLevel=1"), Child.class, dir)
                    .replaceAll("(?m)^(?!parent ).*\\R?|parent |\\R", ""));
        }
        assertThat(starts).containsExactly("ab", "b", "cb");
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            Parents parents = Parents.of(List.of(Key.of("a"), Key.of("b"), Key.of("c")));
            Backfill.open(Store.open(Path.of(arguments[0])), "job").run(parents, Slice.all(), parent -> {
                System.out.println("parent " + parent.key().getText(0));
                if (parent.key().equals(Key.of("b"))) {
                    Runtime.getRuntime().halt(0);
                }
                return Outcome.DONE;
            });
        }
    }

    @ParameterizedTest(name = "slices of {0} on {1} workers, {2} for each start")
    @CsvSource({"1000, 1, 9", "1000, 4, 9", "1, 1, 99", "1, 1, 1", "3, 3, 1", "7, 2, 99"})
    void killersStarveNoOtherParentAndAreStillOwed(int parents, int workers, int slices) {
        List<Long> innocent = new ArrayList<>(numbers(0, 30));
        innocent.removeAll(KILLERS);
        innocent.remove((Long) KEPT);
        Slice slice = Slice.ofParents(parents).withWorkers(workers);
        for (int starts = 0; !liveOnce(slice, slices).equals(innocent); starts++) {
            assertThat(starts).as("starts").isLessThan(parents == 1000 ? 20 : 200);
        }

        try (Store store = disk.openStore()) {
            BackfillReport mended = Backfill.open(store, "job").run(listed(30), Slice.all(), parent -> Outcome.DONE);
            assertThat(mended.done()).isEqualTo(KILLERS.size() + 1);
            assertThat(mended.complete()).isTrue();
        }
    }

    /** Runs until the slices are used up or a killer strikes. Returns the parents that were done at the start. */
    private List<Long> liveOnce(Slice slice, int slices) {
        AtomicReference<SimulatedDisk> killed = new AtomicReference<>();
        try (Store store = disk.openStore()) {
            List<Long> done = store.index("receipts", Column.int64("n")).stream(Range.all())
                    .map(row -> row.key().getLong(0))
                    .toList();
            Backfill job = Backfill.open(store, "job");
            for (int i = 0; i < slices && killed.get() == null; i++) {
                job.run(listed(30), slice, parent -> {
                    if (KILLERS.contains(number(parent))) {
                        synchronized (killed) {
                            killed.compareAndSet(null, disk.afterKill()); // What follows is not on this copy.
                        }
                    }
                    return number(parent) == KEPT
                            ? Outcome.KEEP
                            : Outcome.DONE.with(tx -> tx.index("receipts").put(parent.key(), new byte[0]));
                });
            }
            disk = killed.get() == null ? disk : killed.get();
            return done;
        }
    }

    /** Release 0.2.0 kept the marks of started parents in watermarks. */
    @Test
    void aParentThatKilledAnEarlierReleaseStillGoesLast() {
        List<Long> tried = new ArrayList<>();
        try (Store store = disk.openStore()) {
            Backfill job = Backfill.open(store, "job");
            job.run(listed(4), Slice.ofParents(1), parent -> Outcome.DONE);
            store.dropIndex("tidemark.backfill.started/job");
            store.watermark("tidemark.backfill.started/job/0").advance(Key.of(1));
            store.watermark("tidemark.backfill.started/job/0=").advance(Key.of(1));

            assertThat(BackfillReader.of(store, "job").owed(9)).singleElement().matches(BackfillReader.Owed::isRunning);
            job.run(listed(4), Slice.all(), parent -> tried.add(number(parent)) ? Outcome.DONE : Outcome.KEEP);
            assertThat(store.watermarkNames()).hasSize(2);
        }
        assertThat(tried).containsExactly(2L, 3L, 1L);
    }

    @Test
    void aParentThatThrowsAnErrorGoesBehindTheOthers() {
        List<Long> tried = new ArrayList<>();
        try (Store store = disk.openStore()) {
            Backfill job = Backfill.open(store, "job");
            for (int slice = 0; slice < 2; slice++) {
                assertThatThrownBy(() -> job.run(listed(4), Slice.all(), parent -> {
                            if (tried.add(number(parent)) && number(parent) == 1) {
                                throw new StackOverflowError();
                            }
                            return Outcome.DONE;
                        }))
                        .isInstanceOf(StackOverflowError.class);
            }
        }
        assertThat(tried).containsExactly(0L, 1L, 2L, 3L, 1L);
    }
}
