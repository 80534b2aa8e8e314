package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Range;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No outcome is committed for a row that someone else changed while its handler ran, and none is dropped otherwise. */
class BackfillRacesTest extends BackfillTestBase {
    private static final Parents ROWS = Parents.inIndex("orders");

    @BeforeEach
    void createOrders() {
        store.index("orders", Column.int64("n"));
        numbers(1, 4).forEach(n -> set(n, "NEW"));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aRowThatIsRewrittenMeanwhileKeepsThatWriteAndRunsAgain(long raced) {
        BackfillReport report = job.run(ROWS, Slice.all(), migrating(raced, 1, () -> set(raced, "PAID")));
        assertThat(values()).containsExactlyInAnyOrder("NEW+v2", "NEW+v2", "PAID+v2");
        assertThat(report.done()).isEqualTo(3);
        assertThat(report.complete()).isTrue();
    }

    @Test
    void aRowThatIsDeletedMeanwhileStaysDeleted() {
        BackfillReport report = job.run(ROWS, Slice.ofParents(3), migrating(3, 1, () -> orders().delete(Key.of(3))));
        assertThat(contents("orders")).containsExactly(1L, 2L);
        assertThat(report.done()).isEqualTo(2);
        assertThat(report.complete()).isTrue();
    }

    @Test
    void aSupersededParentHoldsTheWatermarkAndIsOwedAfterARestart() {
        job.run(ROWS, Slice.ofParents(2), migrating(2, 1, () -> set(2, "PAID")));
        assertThat(job.doneThrough()).contains(Key.of(1));
        restart();
        job.run(ROWS, Slice.all(), this::migrate);
        assertThat(values()).containsExactly("NEW+v2", "PAID+v2", "NEW+v2");
    }

    @Test
    void aRowThatIsRewrittenAtEveryTurnFailsWithTheCauseAndHoldsUpNoOther() {
        Handler<Parent> handler = migrating(1, 150, () -> set(1, "PAID"));
        assertThatThrownBy(() -> job.run(ROWS, Slice.all(), handler))
                .isInstanceOf(ParentsFailedException.class)
                .hasMessageContainingAll("parent (1)", "written from another thread");
        assertThat(values()).containsExactly("PAID", "NEW+v2", "NEW+v2");
        assertThat(ran).hasSize(102);

        assertThat(job.run(ROWS, Slice.all(), handler).complete()).isTrue();
        assertThat(values()).containsExactly("PAID+v2", "NEW+v2", "NEW+v2");
    }

    @Test
    void anOutcomeThatRewritesARunningParentSupersedesIt() {
        CountDownLatch secondHasRead = new CountDownLatch(1);
        CountDownLatch firstIsCommitted = new CountDownLatch(1);
        job.run(ROWS, Slice.all().withWorkers(2), parent -> {
            Outcome outcome = migrate(parent);
            if (number(parent) == 1) {
                await(secondHasRead);
                return outcome.with(tx -> tx.index("orders").put(Key.of(2), "PAID".getBytes(UTF_8)));
            } else if (number(parent) == 2) {
                secondHasRead.countDown();
                await(firstIsCommitted);
            } else {
                firstIsCommitted.countDown();
            }
            return outcome;
        });
        assertThat(values()).containsExactly("NEW+v2", "PAID+v2", "NEW+v2");
    }

    @Test
    void noIncrementIsLostBetweenFourWorkersAndASteadyWriter() {
        numbers(0, 20).forEach(n -> set(n, ""));
        CompletableFuture<Void> writer = CompletableFuture.runAsync(
                () -> numbers(0, 2000)
                        .forEach(n -> store.write(tx -> {
                            byte[] value =
                                    orders().get(Key.of(n % 20)).orElseThrow().value();
                            tx.index("orders").put(Key.of(n % 20), (new String(value, UTF_8) + "x").getBytes(UTF_8));
                        })),
                task -> new Thread(task).start());
        boolean wasWriting;
        do {
            wasWriting = !writer.isDone();
            job.reset();
            job.run(ROWS, Slice.ofParents(100).withWorkers(4), parent -> {
                byte[] value = orders().get(parent.key()).orElseThrow().value();
                return Outcome.DONE.with(tx -> tx.index("orders").put(parent.key(), value));
            });
        } while (wasWriting);
        writer.join();
        assertThat(values()).containsOnly("x".repeat(100));
        assertThat(job.state()).isEqualTo(Backfill.State.COMPLETE);
    }

    @Test
    void theWritesOfAKeptParentAreLeftOutToo() {
        job.run(ROWS, Slice.ofParents(1), parent -> {
            elsewhere(() -> set(1, "PAID"));
            return Outcome.KEEP.with(tx -> tx.index("orders").put(parent.key(), EMPTY));
        });
        assertThat(values()).containsExactly("PAID", "NEW", "NEW");
    }

    @Test
    void aFailureIsReportedButNotStoredAgainstTheNewRow() {
        assertThatThrownBy(() -> job.run(ROWS, Slice.ofParents(1), parent -> {
                    elsewhere(() -> set(1, "PAID"));
                    throw new IOException("down");
                }))
                .isInstanceOf(ParentsFailedException.class);
        BackfillReader.Status status = BackfillReader.of(store, "job").status();
        assertThat(List.of(status.owed(), status.failing())).containsExactly(1L, 0L);
    }

    @Test
    void aSaveIsRefusedOnceTheRowHasChangedAndTheParentResumesFromTheOneBefore() {
        put("copies", List.of());
        job.run(ROWS, Slice.ofParents(2), parent -> {
            if (number(parent) == 1 && parent.position().isEmpty()) {
                parent.save(Key.of(7));
                elsewhere(() -> set(1, "PAID"));
                parent.save(Key.of(8), tx -> tx.index("copies").put(Key.of(8), EMPTY));
            }
            ran.add(parent.position().orElseThrow().getLong(0));
            return Outcome.DONE;
        });
        assertThat(ran).containsExactly(7L);
        assertThat(contents("copies")).isEmpty();
    }

    @Test
    void aHandlersOwnWritesOfEveryKindDoNotSupersedeIt() {
        BackfillReport report = job.run(ROWS, Slice.ofParents(9), parent -> {
            set(number(parent), "put");
            orders().deleteRange(Range.all().prefix(parent.key()));
            try (OpenTransaction tx = store.begin()) {
                tx.index("orders").put(parent.key(), EMPTY);
                tx.commit();
            }
            elsewhere(() -> parent.save(Key.of(1), tx -> tx.index("orders").put(parent.key(), EMPTY)));
            return migrate(parent);
        });
        assertThat(ran).containsExactly(1L, 2L, 3L);
        assertThat(values()).containsOnly("+v2");
        assertThat(report.complete()).isTrue();
    }

    @Test
    void aHandlersOwnWriteDoesNotHideAnEarlierOneOfSomeoneElse() {
        job.run(ROWS, Slice.all(), parent -> {
            if (ran.isEmpty()) {
                elsewhere(() -> set(1, "PAID"));
            }
            set(number(parent), "seen");
            return note(parent);
        });
        assertThat(ran).containsExactlyInAnyOrder(1L, 1L, 2L, 3L);
    }

    @Test
    void aDeleteThatTheHandlerRolledBackIsNotTakenForALaterOneOfSomeoneElse() {
        job.run(ROWS, Slice.ofParents(1), parent -> {
            Outcome outcome = migrate(parent);
            try (OpenTransaction tx = store.begin()) {
                tx.index("orders").delete(parent.key());
            }
            elsewhere(() -> orders().delete(parent.key()));
            return outcome;
        });
        assertThat(contents("orders")).containsExactly(2L, 3L);
    }

    @Test
    void aResetMeanwhileLeavesTheWritesOut() {
        assertThatThrownBy(() -> job.run(ROWS, Slice.all(), migrating(1, 1, job::reset)))
                .hasMessageContaining("was reset");
        assertThat(values()).containsOnly("NEW");
    }

    /** In the first turns of one parent, another thread makes a call after the handler has read the row. */
    private Handler<Parent> migrating(long raced, int turns, Runnable call) {
        return parent -> {
            Outcome outcome = migrate(parent);
            if (number(parent) == raced && ran.stream().filter(n -> n == raced).count() <= turns) {
                elsewhere(call);
            }
            return outcome;
        };
    }

    private Outcome migrate(Parent parent) {
        String value = new String(orders().get(parent.key()).orElseThrow().value(), UTF_8);
        return note(parent).with(tx -> tx.index("orders").put(parent.key(), (value + "+v2").getBytes(UTF_8)));
    }

    private static void elsewhere(Runnable call) {
        CompletableFuture.runAsync(call, task -> new Thread(task).start()).join();
    }

    private Index orders() {
        return store.index("orders");
    }

    private void set(long order, String value) {
        orders().put(Key.of(order), value.getBytes(UTF_8));
    }

    private List<String> values() {
        return orders().stream(Range.all())
                .map(row -> new String(row.value(), UTF_8))
                .toList();
    }
}
