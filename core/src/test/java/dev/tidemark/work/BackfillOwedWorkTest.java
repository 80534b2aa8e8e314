package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.TestStores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists that change from slice to slice, and parents that are slow to finish. */
class BackfillOwedWorkTest extends BackfillTestBase {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aParentThatFailedIsOfferedUntilItIsDoneThoughNoListHasIt(boolean savesAPosition) {
        assertThatThrownBy(() -> job.run(Parents.of(keys(1, 2, 3)), Slice.all(), parent -> {
                    if (number(parent) != 2) {
                        return note(parent);
                    }
                    if (savesAPosition) {
                        parent.save(Key.of("half"));
                    }
                    throw new IOException("down");
                }))
                .isInstanceOf(ParentsFailedException.class);
        restart();

        BackfillReport kept = job.run(Parents.of(keys(1, 3)), Slice.all(), parent -> {
            assertThat(parent.position().isPresent()).isEqualTo(savesAPosition);
            return Outcome.KEEP;
        });
        assertThat(kept.kept()).isOne();
        assertThat(kept.complete()).isFalse();
        assertThat(kept.doneThrough()).contains(Key.of(1));
        assertThat(run(Parents.of(keys(1, 3)), 9).complete()).isTrue();
        assertThat(ran).containsExactly(1L, 3L, 2L);
    }

    @Test
    void aPositionIsShownOnlyToTheParentThatSavedIt() {
        job.run(Parents.of(keys(20, 30, 40)), Slice.ofParents(2), parent -> {
            parent.save(Key.of(number(parent) + 1));
            return Outcome.KEEP;
        });
        restart();

        List<Long> positions = new ArrayList<>();
        job.run(Parents.of(keys(10, 30, 40, 50)), Slice.all(), parent -> {
            positions.add(parent.position().map(key -> key.getLong(0)).orElse(-number(parent)));
            return Outcome.DONE;
        });
        assertThat(positions).containsExactlyInAnyOrder(-10L, 21L, 31L, -40L, -50L);
    }

    @Test
    void aParentThatIsFirstListedBehindTheWatermarkIsRunOnce() {
        run(Parents.of(keys(10, 20, 30, 40, 50)), 3);
        restart();
        assertThat(run(Parents.of(keys(5, 10, 25, 30, 40, 50)), 3).late()).isEqualTo(2);
        assertThat(run(Parents.of(keys(5, 10, 20, 25, 30, 40, 50)), 9).complete())
                .isTrue();
        assertThat(ran).containsExactlyInAnyOrder(5L, 10L, 20L, 25L, 30L, 40L, 50L);
    }

    @Test
    void aParentThatOneListLeftOutIsRunWhenTheNextHasIt() {
        run(listed(9), 1);
        run(Parents.of(keys(0, 3, 4, 8)), 2);
        run(listed(9), 99);
        assertThat(ran).containsExactlyInAnyOrderElementsOf(numbers(0, 9));
    }

    @Test
    void anAdoptedParentIsNotRunWhenItIsFirstListedBehindTheWatermark() {
        job.adopt(keys(2));
        run(Parents.of(keys(1, 3, 4)), 2);
        run(Parents.of(keys(1, 2, 3, 4)), 9);
        assertThat(ran).containsExactly(1L, 3L, 4L);
    }

    @Test
    void anEmptyListDoesNotCompleteARunningJob() {
        run(listed(5), 2);
        assertThat(run(listed(0), 9).complete()).isFalse();
        assertThat(run(listed(5), 9).complete()).isTrue();
        assertThat(ran).isEqualTo(numbers(0, 5));
    }

    @Test
    void anEmptyListOfWhatIsLeftCompletesAJobThatHasReachedItsEnd() {
        job.run(listed(3), Slice.all(), parent -> number(parent) == 1 ? Outcome.KEEP : Outcome.DONE);
        assertThat(run(listed(0), 9).complete()).isTrue();
        assertThat(ran).containsExactly(1L);
    }

    /** Thousands, so that the stored copy of the list has several blocks, and they split. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.tidemark.work.CrashingStore#seeds")
    void everyParentRunsOnceHoweverTheListsGrowAndDropParents(long seed) {
        Random random = new Random(seed);
        TreeSet<Key> all = new TreeSet<>(keys(Long.MAX_VALUE));
        Set<Key> done = new HashSet<>();
        Handler<Parent> handler = parent -> {
            boolean isLast = number(parent) == Long.MAX_VALUE;
            return isLast || random.nextInt(50) == 0
                    ? Outcome.KEEP
                    : Outcome.DONE.with(tx -> assertThat(done.add(parent.key())).isTrue());
        };
        for (int slice = 0; slice < 6; slice++) {
            int spread = random.nextBoolean() ? 3000 : 1_000_000;
            random.longs(random.nextInt(2500), 0, spread).forEach(n -> all.add(Key.of(n)));
            int leftOut = random.nextInt(3) * 20;
            List<Key> list = all.stream()
                    .filter(key -> key.equals(all.last()) || random.nextInt(100) >= leftOut)
                    .toList();
            job.run(Parents.of(list), Slice.ofParents(1 + random.nextInt(1500)), handler);
        }
        job.run(
                Parents.of(all),
                Slice.all(),
                parent -> Outcome.DONE.with(
                        tx -> assertThat(done.add(parent.key())).isTrue()));
        assertThat(done.size()).isEqualTo(all.size());
        assertThat(job.doneThrough()).contains(all.last());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSliceBehindOneKeptParentReadsAFewPagesHoweverManyAreDone(boolean fromIndex) {
        put("parents", numbers(0, 20_001));
        Handler<Parent> handler = parent -> number(parent) == 0 ? Outcome.KEEP : Outcome.DONE;
        job.run(fromIndex ? Parents.inIndex("parents") : listed(20_001), Slice.all(), handler);
        restart();

        Parents parents = fromIndex ? Parents.inIndex("parents") : listed(20_001);
        long pages = TestStores.pagesReadBy(
                store,
                () -> assertThat(job.run(parents, Slice.all(), handler).kept()).isOne());
        assertThat(pages).isLessThan(60);
        assertThat(run(parents, 1).doneThrough()).contains(Key.of(20_000));
    }

    @Test
    void keptParentsCostTheSameEachHoweverManyThereAre() {
        assertThat(pagesPerParent("many", 4000)).isLessThan(pagesPerParent("few", 400) * 3);
    }

    private long pagesPerParent(String name, int parents) {
        Backfill keeping = Backfill.open(store, name);
        Parents list = listed(parents);
        return TestStores.pagesReadBy(store, () -> {
                    keeping.run(list, Slice.ofParents(parents / 4), parent -> Outcome.KEEP);
                    keeping.run(list, Slice.all(), parent -> Outcome.KEEP);
                })
                / parents;
    }

    @Test
    void aLongParentThatSavesItsPlaceKeepsItsTurnButNotForEver() {
        for (int slice = 0; slice < 20; slice++) {
            job.run(listed(9), Slice.ofParents(1), parent -> {
                note(parent);
                parent.save(Key.of(ran.size()));
                return number(parent) == 0 ? Outcome.KEEP : Outcome.DONE;
            });
        }
        // Nine slices as a fresh parent, and nine as an owed one.
        assertThat(ran.indexOf(1L)).isEqualTo(18);
    }
}
