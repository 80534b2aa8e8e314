package dev.tidemark.work;

import static dev.tidemark.work.BackfillTestBase.listed;
import static dev.tidemark.work.BackfillTestBase.number;
import static dev.tidemark.work.StoreTestBase.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.sim.SimulatedDisk;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The handlers here free no space, so the disk stays full to its last page. */
class BackfillFullDiskTest {
    private SimulatedDisk disk = new SimulatedDisk(1);
    private Store store = FullDisk.open(disk);
    private final List<Long> done = new CopyOnWriteArrayList<>();

    @AfterEach
    void verifyAndClose() {
        store.verify();
        store.close();
    }

    @ParameterizedTest(name = "from an index {0}, {1} workers, begun before {2}")
    @CsvSource({"false, 1, false", "true, 1, true", "true, 4, false", "false, 4, true"})
    void aJobIsWorkedOffPastKeptAndHalfDoneParents(boolean fromIndex, int workers, boolean isBegun) {
        store.write(tx -> numbers(0, 300)
                .forEach(n -> tx.index("parents", Column.int64("n")).put(Key.of(n), new byte[0])));
        Parents parents = fromIndex ? Parents.inIndex("parents") : listed(300);
        if (isBegun) {
            Backfill.open(store, "job").run(parents, Slice.ofParents(1), this::finish);
        }
        FullDisk.fill(disk, store);

        Slice slice = Slice.all().withWorkers(workers);
        BackfillReport first = Backfill.open(store, "job").run(parents, slice, parent -> {
            if (number(parent) % 150 != 1) {
                return finish(parent);
            }
            parent.save(Key.of("half", number(parent)));
            return Outcome.KEEP;
        });
        assertThat(first.kept()).isEqualTo(2);
        assertThat(first.doneThrough()).contains(Key.of(0));

        killAndReopen();
        BackfillReport second = Backfill.open(store, "job").run(parents, slice, parent -> {
            assertThat(parent.position()).contains(Key.of("half", number(parent)));
            return finish(parent);
        });
        assertThat(second).isEqualTo(new BackfillReport(2, 0, 0, Optional.of(Key.of(299)), true));
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 300));
        assertThat(store.watermarkNames()).hasSize(2);
    }

    @Test
    void aParentWhoseWritesNeedRoomFailsAloneAndRunsOnceThereIsRoom() {
        store.index("results", Column.int64("n"));
        FullDisk.fill(disk, store);
        Backfill job = Backfill.open(store, "job");
        Handler<Parent> handler = parent -> number(parent) == 0
                ? Outcome.DONE.with(tx -> tx.index("results").put(parent.key(), new byte[100_000]))
                : Outcome.DONE;

        ParentsFailedException failed =
                catchThrowableOfType(ParentsFailedException.class, () -> job.run(listed(9), Slice.all(), handler));
        assertThat(failed).hasCauseInstanceOf(StoreFullException.class);
        assertThat(failed.report().done()).isEqualTo(8);

        disk.liftSpaceLimit();
        assertThat(job.run(listed(9), Slice.all(), handler))
                .isEqualTo(new BackfillReport(1, 0, 0, Optional.of(Key.of(8)), true));
    }

    @Test
    void sixtyFourWorkersFinishEachParentOnce() {
        FullDisk.fill(disk, store);
        CountDownLatch allStarted = new CountDownLatch(64);
        BackfillReport report = Backfill.open(store, "job")
                .run(listed(300), Slice.all().withWorkers(64), parent -> {
                    allStarted.countDown();
                    allStarted.await();
                    return finish(parent);
                });
        assertThat(report.complete()).isTrue();
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 300));
    }

    @Test
    void moreKeptParentsThanThereIsRoomToNoteAreWorkedOffAllTheSame() {
        // Long keys use up the share for bookkeeping quickly.
        List<Key> keys =
                numbers(0, 600).stream().map(n -> Key.of(n, "x".repeat(900))).toList();
        FullDisk.fill(disk, store);
        Backfill job = Backfill.open(store, "job");
        ParentsFailedException failed = catchThrowableOfType(
                ParentsFailedException.class, () -> job.run(Parents.of(keys), Slice.all(), parent -> Outcome.KEEP));
        assertThat(failed).hasCauseInstanceOf(StoreFullException.class);

        assertThat(job.run(Parents.of(keys), Slice.all(), this::finish).complete())
                .isTrue();
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 600));
    }

    @Test
    void moreLateRowsThanThereIsRoomToListRunOnce() {
        Index rows = store.index("parents", Column.int64("n"), Column.text("padding"));
        LongFunction<Key> key = n -> Key.of(n, "x".repeat(900));
        numbers(600, 602).forEach(n -> rows.put(key.apply(n), new byte[0]));
        Backfill job = Backfill.open(store, "job");
        job.run(Parents.inIndex("parents"), Slice.ofParents(1), this::finish);
        numbers(0, 600).forEach(n -> rows.put(key.apply(n), new byte[0]));
        FullDisk.fill(disk, store);

        assertThat(job.run(Parents.inIndex("parents"), Slice.all(), this::finish)
                        .complete())
                .isTrue();
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 602));
    }

    /** Release 0.2.0 kept these in watermarks while the disk was full. */
    @ParameterizedTest(name = "the disk is still full {0}")
    @ValueSource(booleans = {false, true})
    void owedAndFinishedParentsAndPositionsAreReadFromWatermarks(boolean isFull) {
        Index rows = store.index("parents", Column.int64("n"));
        numbers(3, 10).forEach(n -> rows.put(Key.of(n), new byte[0]));
        Backfill job = Backfill.open(store, "job");
        job.run(Parents.inIndex("parents"), Slice.ofParents(1), this::finish);
        long beforeLateRows = rows.lastId();
        numbers(0, 3).forEach(n -> rows.put(Key.of(n), new byte[0]));
        Map.of(
                        "checked/job", Key.of(rows.lastId()),
                        "frontier/job", Key.of(5),
                        "late/job/0", Key.of(4),
                        "late/job/0=", Key.of(3),
                        "positions/job/0", Key.of(4),
                        "positions/job/0=", Key.of("half"),
                        "finished/job/0", Key.of(7),
                        "late/job/ids", Key.of(beforeLateRows, rows.lastId()),
                        "late/job/after", Key.of(0),
                        "late/job/through", Key.of(3))
                .forEach((name, key) ->
                        store.watermark("tidemark.backfill." + name).advance(key));
        if (isFull) {
            FullDisk.fill(disk, store);
        }

        assertThat(BackfillReader.of(store, "job").owed(9))
                .containsExactly(
                        new BackfillReader.Owed(Key.of(4), false, Optional.of(Key.of("half")), Optional.empty()));
        BackfillReport report = job.run(Parents.inIndex("parents"), Slice.all(), parent -> {
            assertThat(parent.position().isPresent()).isEqualTo(number(parent) == 4);
            return finish(parent);
        });
        assertThat(report.complete()).isTrue();
        assertThat(done).containsExactlyInAnyOrder(3L, 1L, 2L, 4L, 6L, 8L, 9L);
        assertThat(store.watermarkNames()).hasSize(2);
    }

    @ParameterizedTest(name = "room is made {0}")
    @ValueSource(booleans = {false, true})
    void aThousandRowsThatCameLateRunOnce(boolean roomIsMade) {
        Index rows = store.index("parents", Column.int64("n"));
        numbers(1100, 1110).forEach(n -> rows.put(Key.of(n), new byte[0]));
        Parents parents = Parents.inIndex("parents");
        Backfill.open(store, "job").run(parents, Slice.ofParents(5), this::finish);
        store.write(tx -> numbers(0, 1100).forEach(n -> tx.index("parents").put(Key.of(n), new byte[0])));
        FullDisk.fill(disk, store);

        assertThat(Backfill.open(store, "job")
                        .run(parents, Slice.ofParents(20), this::finish)
                        .done())
                .isEqualTo(20);
        killAndReopen();
        if (roomIsMade) {
            disk.liftSpaceLimit();
        }
        assertThat(Backfill.open(store, "job")
                        .run(parents, Slice.all(), this::finish)
                        .complete())
                .isTrue();
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 1110));
        assertThat(store.watermarkNames()).hasSize(2);
    }

    @ParameterizedTest(name = "rewritten once it is done {0}")
    @ValueSource(booleans = {false, true})
    void aKeptRowThatIsRewrittenAmongAThousandLateOnesRunsOnceForThatWrite(boolean isRewrittenAgain) {
        Index rows = store.index("parents", Column.int64("n"));
        numbers(1100, 1103).forEach(n -> rows.put(Key.of(n), new byte[0]));
        Parents parents = Parents.inIndex("parents");
        Backfill job = Backfill.open(store, "job");
        job.run(parents, Slice.ofParents(1), parent -> Outcome.KEEP);
        store.write(tx -> numbers(0, 1101).forEach(n -> tx.index("parents").put(Key.of(n), new byte[0])));
        FullDisk.fill(disk, store);

        job.run(parents, Slice.ofParents(100), this::finish);
        assertThat(done).contains(1100L);
        disk.liftSpaceLimit();
        if (isRewrittenAgain) {
            rows.put(Key.of(1100), new byte[0]);
        }
        assertThat(job.run(parents, Slice.all(), this::finish).complete()).isTrue();
        assertThat(done).filteredOn(n -> n == 1100).hasSize(isRewrittenAgain ? 2 : 1);
    }

    @Test
    void aRowThatIsDeletedWhileItsHandlerRunsCommitsNoWrites() {
        Index rows = store.index("parents", Column.int64("n"));
        numbers(0, 3).forEach(n -> rows.put(Key.of(n), new byte[0]));
        FullDisk.fill(disk, store);
        BackfillReport report = Backfill.open(store, "job").run(Parents.inIndex("parents"), Slice.all(), parent -> {
            if (number(parent) == 2) {
                CompletableFuture.runAsync(() -> rows.delete(parent.key())).join();
            }
            return Outcome.DONE.with(tx -> tx.watermark("last").advance(parent.key()));
        });
        assertThat(report.complete()).isTrue();
        assertThat(store.watermark("last").doneThrough()).contains(Key.of(1));
    }

    @Test
    void parentsThatAreListedLateRunOnce() {
        Backfill job = Backfill.open(store, "job");
        List<Key> even = numbers(0, 600).stream().map(n -> Key.of(2 * n)).toList();
        job.run(Parents.of(even), Slice.ofParents(10), this::finish);
        FullDisk.fill(disk, store);
        job.run(listed(1199), Slice.ofParents(100), this::finish);
        job.run(listed(1200), Slice.all(), this::finish);
        assertThat(done).containsExactlyInAnyOrderElementsOf(numbers(0, 1200));
    }

    private Outcome finish(Parent parent) {
        done.add(number(parent));
        return Outcome.DONE;
    }

    private void killAndReopen() {
        SimulatedDisk killed = disk.afterKill();
        store.close();
        disk = killed;
        store = FullDisk.open(disk);
        disk.setFreeBytes(0);
    }
}
