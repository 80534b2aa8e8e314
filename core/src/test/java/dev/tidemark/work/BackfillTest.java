package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.work.Backfill.State;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackfillTest extends BackfillTestBase {
    @Test
    void parentsRunOnceEachInKeyOrderWhateverTheSourcesCollation() {
        List<String> order = new ArrayList<>();
        Parents parents = Parents.of(Stream.of("a", "😀", "B", "a", "é", "\uFFFD", "10", "9", "a")
                .map(Key::of)
                .toList());
        for (int slice = 0; slice < 7; slice++) {
            job.run(
                    parents,
                    Slice.ofParents(1),
                    parent -> order.add(parent.key().getText(0)) ? Outcome.DONE : Outcome.KEEP);
        }
        assertThat(order).containsExactly("10", "9", "B", "a", "é", "\uFFFD", "😀");
        assertThat(job.state()).isEqualTo(State.COMPLETE);
    }

    @Test
    void aSliceResumesAfterARestartAndPicksUpParentsPastTheWatermark() {
        assertThat(run(Parents.of(keys(30, 10, 20, 40)), 2))
                .isEqualTo(new BackfillReport(2, 0, 0, Optional.of(Key.of(20)), false));
        restart();
        assertThat(run(Parents.of(keys(50, 30, 25, 10, 40)), 99))
                .isEqualTo(new BackfillReport(4, 0, 0, Optional.of(Key.of(50)), true));
        assertThat(ran).containsExactly(10L, 20L, 25L, 30L, 40L, 50L);
    }

    @Test
    void aDeadlineEndsTheSliceAndAnyDurationRunsAParent() {
        Slice threeTicksOfTheClock = Slice.until(Instant.ofEpochSecond(3), () -> Instant.ofEpochSecond(ran.size()));
        assertThat(job.run(listed(9), threeTicksOfTheClock, this::note).done()).isEqualTo(3);
        assertThat(job.run(listed(9), Slice.until(Instant.EPOCH), this::note).done())
                .isZero();
        assertThat(job.run(listed(9), Slice.lasting(Duration.ofNanos(1)), this::note)
                        .done())
                .isOne();
    }

    @Test
    void aCompleteJobRunsAgainOnlyAfterAReset() {
        assertThat(job.state()).isEqualTo(State.NOT_STARTED);
        job.run(listed(2), Slice.ofParents(1), parent -> Outcome.KEEP);
        assertThat(job.state()).isEqualTo(State.RUNNING);
        run(listed(2), 2);
        restart();
        assertThat(job.state()).isEqualTo(State.COMPLETE);
        assertWritesNothing(() -> assertThat(run(listed(3), 9).done()).isZero());

        job.reset();
        assertThat(job.state()).isEqualTo(State.NOT_STARTED);
        assertThat(job.doneThrough()).isEmpty();
        run(listed(3), 9);
        assertThat(ran).containsExactly(0L, 1L, 0L, 1L, 2L);
    }

    @Test
    void aJobWithNoParentsIsCompleteWithNoWatermark() {
        assertThat(run(listed(0), 1)).isEqualTo(new BackfillReport(0, 0, 0, Optional.empty(), true));
        assertThat(job.state()).isEqualTo(State.COMPLETE);
    }

    @Test
    void writesThatThrowTakeTheirProgressWithThem() {
        put("results", List.of());
        Outcome halfWritten = Outcome.DONE
                .with(tx -> tx.index("results").put(Key.of(0), EMPTY))
                .with(tx -> tx.index("missing"));
        assertThatThrownBy(() -> job.run(listed(1), Slice.all(), parent -> {
                    assertThatThrownBy(() -> parent.save(Key.of(1), tx -> tx.index("missing")))
                            .hasMessageContaining("missing");
                    assertThat(parent.position()).isEmpty();
                    return halfWritten;
                }))
                .isInstanceOf(ParentsFailedException.class)
                .hasMessageContaining("missing");
        assertThat(contents("results")).isEmpty();
        assertThat(job.doneThrough()).isEmpty();
    }

    @Test
    void theWatermarkWaitsForASlowWorkerAndFinishedParentsSurviveARestart() {
        CountDownLatch others = new CountDownLatch(19);
        ParentsFailedException failed = catchThrowableOfType(
                ParentsFailedException.class,
                () -> job.run(listed(20), Slice.all().withWorkers(4), parent -> {
                    if (number(parent) == 3) {
                        await(others);
                        throw new IOException("down");
                    }
                    others.countDown();
                    return note(parent);
                }));
        assertThat(failed.failures()).containsOnlyKeys(Key.of(3));
        assertThat(failed.report()).isEqualTo(new BackfillReport(19, 0, 0, Optional.of(Key.of(2)), false));

        restart();
        assertThat(run(listed(21), 1).doneThrough()).contains(Key.of(19));
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 20));
        assertThat(contents(OWED)).isEmpty();
    }

    @Test
    void workersTogetherKeepToTheSlicesCount() {
        assertThat(job.run(listed(500), Slice.ofParents(300).withWorkers(8), this::note)
                        .done())
                .isEqualTo(300);
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 300));
        assertThat(job.doneThrough()).contains(Key.of(299));
    }

    @Test
    void keptParentsAreRetriedAndDoNotStarveTheRest() {
        for (int slice = 0; slice < 30; slice++) {
            job.run(listed(20), Slice.ofParents(2), parent -> number(parent) < 5 ? Outcome.KEEP : note(parent));
        }
        assertThat(ran).isEqualTo(numbers(5, 20));
        job.run(listed(20), Slice.all(), parent -> number(parent) == 0 ? Outcome.KEEP : note(parent));
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(1, 20));
        assertThat(job.doneThrough()).isEmpty();
    }

    @Test
    void keptParentsDoNotStarveTheRestWhenEachSliceHasANewHandle() {
        for (int slice = 0; slice < 30; slice++) {
            Backfill.open(store, "job")
                    .run(listed(20), Slice.ofParents(2), parent -> number(parent) < 5 ? Outcome.KEEP : note(parent));
        }
        assertThat(ran).isEqualTo(numbers(5, 20));
    }

    @Test
    void aParentThatUsesUpEverySliceGetsOnlyHalfOfThem() {
        List<Long> tried = new ArrayList<>();
        for (int slice = 0; slice < 7; slice++) {
            Backfill.open(store, "job")
                    .run(
                            listed(9),
                            Slice.ofParents(1),
                            parent -> tried.add(number(parent)) && number(parent) == 0 ? Outcome.KEEP : Outcome.DONE);
        }
        assertThat(tried).containsExactly(0L, 0L, 1L, 0L, 2L, 0L, 3L);
    }

    @Test
    void anOutageEndsTheSliceEarly() {
        ParentsFailedException failed = catchThrowableOfType(
                ParentsFailedException.class,
                () -> job.run(listed(1000), Slice.all(), parent -> {
                    throw new IOException("down");
                }));
        assertThat(failed).hasMessageContaining("and 99 more").hasCauseInstanceOf(IOException.class);
        assertThat(run(listed(1000), 1000).complete()).isTrue();
    }

    @Test
    void anInterruptReachesTheWorkersAndStaysSet() {
        Thread caller = Thread.currentThread();
        CountDownLatch allBusy = new CountDownLatch(3);
        assertThatThrownBy(() -> job.run(listed(50), Slice.all().withWorkers(3), parent -> {
                    allBusy.countDown();
                    if (Thread.currentThread().equals(caller)) {
                        await(allBusy);
                        caller.interrupt();
                        return parent.shouldYield() ? Outcome.KEEP : Outcome.DONE;
                    }
                    await(new CountDownLatch(1));
                    return Outcome.DONE;
                }))
                .hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(run(listed(50), 99).done()).isEqualTo(50);
    }

    @Test
    void overlappingSlicesShareTheParents() {
        job.run(listed(5), Slice.all(), parent -> {
            run(listed(5), 99);
            return note(parent);
        });
        assertThat(ran).containsExactly(1L, 2L, 3L, 4L, 0L);
    }

    @Test
    void anAdoptedListIsHonouredDroppedAndNeverWrittenAgain() {
        List<Key> finished = keys(7, 1, 4, 0, 99, 4, 5);
        assertThat(job.adopt(finished)).isTrue();
        assertThat(job.state()).isEqualTo(State.RUNNING);
        assertThat(run(listed(9), 2).doneThrough()).contains(Key.of(5));
        assertThat(contents(FINISHED)).containsExactly(7L, 99L);

        restart();
        assertWritesNothing(() -> assertThat(job.adopt(finished)).isFalse());
        run(listed(9), 99);
        assertThat(ran).containsExactly(2L, 3L, 6L, 8L);
        assertThat(store.indexNames()).isEmpty();
        assertThat(store.watermarkNames()).containsExactly("tidemark.backfill.job/job", "tidemark.backfill/job");

        job.reset();
        assertThat(job.adopt(finished)).isFalse();
        assertThat(run(listed(9), 99).done()).isEqualTo(9);
    }

    @Test
    void aHoleInAnAdoptedListCostsTheSameHoweverLongTheListIs() {
        assertThat(bytesPerHole("long", 20_000)).isLessThan(bytesPerHole("short", 400) * 3);
    }

    private long bytesPerHole(String name, int parents) {
        Backfill adopting = Backfill.open(store, name);
        adopting.adopt(numbers(0, parents).stream()
                .filter(n -> n % 2 == 1)
                .map(Key::of)
                .toList());
        long before = bytesWritten(store);
        adopting.run(listed(parents), Slice.ofParents(100), this::note);
        return (bytesWritten(store) - before) / 100;
    }

    @Test
    void aResetUnderASliceStopsItWithoutRecordingAnything() {
        assertThatThrownBy(() -> job.run(listed(5), Slice.all(), parent -> {
                    job.reset();
                    return Outcome.DONE;
                }))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("was reset");
        assertThat(job.state()).isEqualTo(State.NOT_STARTED);
        assertThat(job.doneThrough()).isEmpty();
    }

    @Test
    void aFencedJobStopsAtOnce() {
        Backfill owned = Backfill.open(store, store.acquire("shard"), "job");
        assertThatThrownBy(() -> owned.run(listed(5), Slice.all(), parent -> {
                    note(parent);
                    store.acquire("shard");
                    parent.save(Key.of(1));
                    return Outcome.DONE;
                }))
                .isInstanceOf(FencedException.class);
        assertThat(ran).containsExactly(0L);
        assertThat(job.doneThrough()).isEmpty();
    }

    @Test
    void misuseNamesItsCauseAndChangesNothing() {
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        put("parents", 1);
        assertRefused(bad, "missing", () -> run(Parents.inIndex("missing"), 1));
        List<Parent> escaped = new ArrayList<>();
        job.run(listed(5), Slice.ofParents(1), parent -> escaped.add(parent) ? Outcome.KEEP : Outcome.DONE);

        assertRefused(
                IllegalStateException.class, "has ended", () -> escaped.get(0).save(Key.of(1)));
        assertRefused(bad, "same types", () -> Parents.of(List.of(Key.of(1), Key.of("2"))));
        assertRefused(bad, "[INT64], not [TEXT]", () -> run(Parents.of(List.of(Key.of("1"))), 1));
        assertRefused(bad, "[INT64], not [TEXT]", () -> job.adopt(List.of(Key.of("1"))));
        assertRefused(bad, "from a list or a pager, not index 'parents'", () -> run(Parents.inIndex("parents"), 1));
        assertRefused(bad, "at least 1", () -> Slice.ofParents(0));
        assertRefused(bad, "workers", () -> Slice.all().withWorkers(0));
        assertRefused(bad, "positive", () -> Slice.lasting(Duration.ZERO));
    }
}
