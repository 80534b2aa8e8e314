package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parents that are rows, and so come, go and change while the job runs. */
class BackfillFromIndexTest extends BackfillTestBase {
    private static final Parents ROWS = Parents.inIndex("parents");

    @BeforeEach
    void createParents() {
        put("parents", List.of(10L, 20L, 30L, 40L));
    }

    @Test
    void aParentThatTurnsUpBehindTheWatermarkIsRun() {
        run(ROWS, 3);
        put("parents", List.of(25L, 5L, 35L));
        restart();
        assertThat(run(ROWS, 99)).isEqualTo(new BackfillReport(4, 2, 0, Optional.of(Key.of(40)), true));
        assertThat(ran).containsExactlyInAnyOrder(5L, 10L, 20L, 25L, 30L, 35L, 40L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aParentCreatedJustBehindTheOneThatIsRunningIsRun(int workers) {
        job.run(ROWS, Slice.all().withWorkers(workers), parent -> {
            if (number(parent) % 10 == 0) {
                put("parents", number(parent) - 1);
            }
            return note(parent);
        });
        assertThat(ran).containsExactlyInAnyOrderElementsOf(contents("parents")).hasSize(8);
        assertThat(job.state()).isEqualTo(Backfill.State.COMPLETE);
    }

    @Test
    void keptLateParentsDoNotStarveTheOtherLateOnes() {
        run(ROWS, 3);
        put("parents", List.of(1L, 2L, 3L));
        for (int slice = 0; slice < 4; slice++) {
            job.run(ROWS, Slice.ofParents(2), parent -> number(parent) < 3 ? Outcome.KEEP : note(parent));
        }
        assertThat(ran).contains(3L, 40L);
    }

    @Test
    void aParentCreatedByTheLastCommitIsRunBeforeTheJobCompletes() {
        job.run(
                ROWS,
                Slice.all(),
                parent -> note(parent)
                        .with(tx -> tx.index("parents").putIfAbsent(Key.of(number(parent) == 40 ? 1 : 10), EMPTY)));
        assertThat(ran).containsExactly(10L, 20L, 30L, 40L, 1L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aHandlerThatRewritesItsOwnRowDoesNotRunAgain(int workers) {
        run(ROWS, 1);
        put("parents", 5);
        BackfillReport report = job.run(ROWS, Slice.ofParents(99).withWorkers(workers), parent -> {
            put("parents", number(parent));
            return note(parent).with(tx -> tx.index("parents").put(parent.key(), EMPTY));
        });
        assertThat(report.complete()).isTrue();
        assertThat(ran).containsExactlyInAnyOrder(5L, 10L, 20L, 30L, 40L);
    }

    @Test
    void aHandlerThatDeletesItsOwnRowStillCommitsItsWritesWhenOthersOvertakeIt() {
        put("results", List.of());
        job.run(ROWS, Slice.all(), parent -> {
            store.index("parents").delete(parent.key());
            run(ROWS, 99);
            return Outcome.DONE.with(tx -> tx.index("results").put(parent.key(), EMPTY));
        });
        assertThat(contents("results")).containsExactly(10L);
        assertThat(job.doneThrough()).contains(Key.of(40));
    }

    @Test
    void aHalfDoneParentIsOfferedThoughItsRowIsDeleted() {
        job.run(ROWS, Slice.ofParents(1), parent -> {
            parent.save(Key.of(1), tx -> tx.index("parents").delete(parent.key()));
            return Outcome.KEEP;
        });
        assertThat(run(ROWS, 99).complete()).isTrue();
        assertThat(ran).containsExactly(10L, 20L, 30L, 40L);
    }

    @Test
    void aCancelledParentThatComesBackIsRun() {
        job.run(ROWS, Slice.ofParents(1), parent -> Outcome.KEEP);
        store.index("parents").delete(Key.of(10));
        run(ROWS, 2);
        put("parents", 10);
        run(ROWS, 99);
        assertThat(ran).containsExactlyInAnyOrder(10L, 20L, 30L, 40L);
    }

    @Test
    void aLateParentThatIsDeletedAgainIsNotRun() {
        run(ROWS, 3);
        put("parents", 5);
        job.run(ROWS, Slice.all(), parent -> number(parent) == 5 ? Outcome.KEEP : Outcome.DONE);
        store.index("parents").delete(Key.of(5));
        assertThat(run(ROWS, 1).complete()).isTrue();
        assertThat(ran).doesNotContain(5L);
    }

    @Test
    void lateAndNewParentsTakeTurnsEvenInSlicesOfOneWithNothingInMemory() {
        run(ROWS, 2);
        put("parents", 15);
        for (long slice = 0; slice < 6; slice++) {
            put("parents", List.of(10L, 100 + slice));
            openJob();
            run(ROWS, 1);
        }
        assertThat(ran).containsExactly(10L, 20L, 10L, 30L, 15L, 40L, 10L, 100L);
    }

    @Test
    void adoptedParentsAreNotMistakenForLateOnes() {
        job.adopt(keys(30, 10));
        assertThat(run(ROWS, 99).late()).isZero();
        assertThat(ran).containsExactly(20L, 40L);
    }
}
