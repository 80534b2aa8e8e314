package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.FencedException;
import dev.tidemark.concurrency.Race;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads, handles and owners that meet in one job. */
class BackfillSharingTest extends BackfillTestBase {
    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void twoThreadsRunFiftyParentsInFiftyCalls(boolean opensItsOwn, boolean fromIndex) {
        put("parents", numbers(0, 50));
        CyclicBarrier inStep = new CyclicBarrier(2);
        try (Race race = new Race()) {
            for (int thread = 0; thread < 2; thread++) {
                Backfill handle = opensItsOwn ? Backfill.open(store, "job") : job;
                race.start(() ->
                        handle.run(fromIndex ? Parents.inIndex("parents") : listed(50), Slice.all(), parent -> {
                            inStep.await(60, TimeUnit.SECONDS);
                            return note(parent);
                        }));
            }
        }
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 50));
        assertThat(job.state()).isEqualTo(Backfill.State.COMPLETE);
    }

    @Test
    void aParentThatOnlyAnOverlappingSliceListsIsRunOnce() {
        job.run(Parents.of(keys(10, 20, 30)), Slice.all(), parent -> {
            if (number(parent) == 10) {
                run(Parents.of(keys(10, 15, 25, 20, 30)), 1);
            }
            return note(parent);
        });
        assertThat(ran).containsExactly(15L, 10L, 20L, 25L, 30L);
    }

    @Test
    void aParentThatWasAdoptedWhileItRanDoesNotCommitItsWrites() {
        put("results", List.of());
        BackfillReport report = job.run(listed(3), Slice.ofParents(1), parent -> {
            job.adopt(keys(0));
            return Outcome.DONE.with(tx -> tx.index("results").put(parent.key(), EMPTY));
        });
        assertThat(report.done()).isZero();
        assertThat(contents("results")).isEmpty();
    }

    @Test
    void aFencedOwnerStartsNoHandlerAfterOneThatFailed() {
        Backfill owned = Backfill.open(store, store.acquire("shard"), "job");
        assertThatThrownBy(() -> owned.run(listed(50), Slice.all(), parent -> {
                    note(parent);
                    store.acquire("shard");
                    throw new IllegalStateException("down");
                }))
                .isInstanceOf(FencedException.class);
        assertThat(ran).containsExactly(0L);
    }

    @Test
    void aFenceBetweenTwoParentsStopsTheSecond() {
        Backfill owned = Backfill.open(store, store.acquire("shard"), "job");
        Slice fencing = Slice.until(Instant.MAX, () -> {
            if (ran.size() == 2) {
                store.acquire("shard");
            }
            return Instant.EPOCH;
        });
        assertThatThrownBy(() -> owned.run(listed(50), fencing, this::note)).isInstanceOf(FencedException.class);
        assertThat(ran).containsExactly(0L, 1L);
    }

    @Test
    void aSuccessorDoesNotWaitForTheHandlerOfTheOwnerThatItFenced() {
        Backfill owned = Backfill.open(store, store.acquire("shard"), "job");
        assertThatThrownBy(() -> owned.run(listed(3), Slice.all(), parent -> {
                    Backfill successor = Backfill.open(store, store.acquire("shard"), "job");
                    successor.run(listed(3), Slice.all(), this::note);
                    return Outcome.DONE;
                }))
                .isInstanceOf(FencedException.class);
        assertThat(ran).containsExactlyInAnyOrder(0L, 1L, 2L);
        assertThat(job.state()).isEqualTo(Backfill.State.COMPLETE);
    }

    @Test
    void aCompleteJobDoesNotWaitForTheWriter() {
        run(listed(2), 9);
        assertThat(runBesideAWriter(listed(2)).complete()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSliceWhoseLastParentAnotherHasDoesNotWaitForTheWriter(boolean fromIndex) {
        put("parents", numbers(0, 3));
        Parents parents = fromIndex ? Parents.inIndex("parents") : listed(3);
        BackfillReport report = job.run(parents, Slice.all(), parent -> {
            if (number(parent) == 2) {
                assertThat(runBesideAWriter(parents).complete()).isFalse();
            }
            return note(parent);
        });
        assertThat(report.complete()).isTrue();
        assertThat(ran).containsExactly(0L, 1L, 2L);
    }

    private BackfillReport runBesideAWriter(Parents parents) {
        AtomicReference<BackfillReport> report = new AtomicReference<>();
        try (Race race = new Race()) {
            store.write(tx -> {
                Thread slice =
                        race.start(() -> report.set(Backfill.open(store, "job").run(parents, Slice.all(), this::note)));
                race.await(() -> !slice.isAlive() || slice.getState() == Thread.State.WAITING);
                assertThat(report.get()).as("what the slice returned meanwhile").isNotNull();
            });
        }
        return report.get();
    }
}
