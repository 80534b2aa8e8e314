package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one tick does, reports and commits. */
class DrainTest extends StoreTestBase {
    private static final Range ALL = Range.all();

    private Drain drain;

    @BeforeEach
    void openDrain() {
        put("jobs", numbers(0, 6));
        put("results", List.of());
        drain = Drain.open(store, "worker", "jobs");
    }

    private static long number(Row row) {
        return row.key().getLong(0);
    }

    private static Outcome doneWithResult(Row row) {
        return Outcome.DONE.with(tx -> tx.index("results").put(row.key(), EMPTY));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void truncatedIsFalseOnALastPageThatIsExactlyFull(boolean done) {
        Handler<Row> handler = row -> done ? Outcome.DONE : Outcome.KEEP;
        int finished = done ? 3 : 0;
        assertThat(drain.tick(ALL, 3, handler))
                .isEqualTo(new DrainReport(finished, 3 - finished, List.of(), 0, true, false));
        assertThat(drain.tick(ALL, 3, handler))
                .isEqualTo(new DrainReport(finished, 3 - finished, List.of(), 0, false, true));
        assertThat(contents("jobs")).hasSize(done ? 0 : 6);
    }

    @Test
    void aDrainIsNotCompleteWhileARowWaitsBehindThePosition() {
        drain.tick(ALL, 2, row -> Outcome.DONE);
        put("jobs", 1);
        drain.tick(ALL, 2, row -> Outcome.DONE);
        assertThat(drain.tick(ALL, 2, row -> Outcome.DONE)).isEqualTo(new DrainReport(2, 0, List.of(), 0, true, true));
        assertThat(drain.tick(ALL, 2, row -> Outcome.DONE)).isEqualTo(new DrainReport(1, 0, List.of(), 0, false, true));
    }

    @Test
    void aDrainIsNotCompleteWhenItsRangeHasGrownBehindThePosition() {
        drain.tick(ALL.through(Key.of(3)).reversed(), 2, row -> Outcome.DONE);
        DrainReport report = drain.tick(ALL.through(Key.of(4)).reversed(), 2, row -> Outcome.DONE);
        assertThat(report).isEqualTo(new DrainReport(2, 0, List.of(), 0, true, true));
    }

    @Test
    void aDrainIsNotCompleteWhenAHandlerHasAddedWork() {
        assertThat(drain.tick(
                                ALL,
                                50,
                                row -> Outcome.DONE.with(tx -> tx.index("jobs").put(Key.of(9), EMPTY)))
                        .truncated())
                .isTrue();
    }

    @Test
    void aDrainCompletesOnceItHasOfferedTheNewerAndTheSelfRewrittenRows() {
        Handler<Row> countAttempt =
                row -> Outcome.KEEP.with(tx -> tx.index("jobs").put(row.key(), new byte[] {1}));
        drain.tick(ALL, 3, countAttempt);
        put("jobs", numbers(6, 8));
        drain.tick(ALL, 4, countAttempt);
        assertThat(drain.tick(ALL, 3, countAttempt)).isEqualTo(new DrainReport(0, 1, List.of(), 0, false, true));
    }

    @Test
    void doneSparesARowThatWasRewrittenAndLeavesOutItsWrites() {
        DrainReport report = drain.tick(ALL, 3, row -> {
            if (number(row) == 1) {
                put("jobs", numbers(0, 2));
            }
            return doneWithResult(row);
        });
        assertThat(report.superseded()).isEqualTo(2);
        assertThat(contents("jobs")).containsExactly(0L, 1L, 3L, 4L, 5L);
        assertThat(contents("results")).containsExactly(2L);
    }

    @Test
    void aHandlerThatThrowsKeepsItsRowAndThePageGoesOn() {
        IOException down = new IOException("down");
        DrainReport report = drain.tick(ALL, 50, row -> {
            if (number(row) == 1) {
                throw down;
            }
            return number(row) == 2 ? null : Outcome.DONE;
        });
        assertThat(report.done()).isEqualTo(4);
        assertThat(report.failures())
                .extracting(failure -> number(failure.row()))
                .containsExactly(1L, 2L);
        assertThat(report.failures().get(0).cause()).isSameAs(down);
        assertThat(report.failures().get(1).cause()).hasMessageContaining("returned null");
        assertThat(contents("jobs")).containsExactly(1L, 2L);
    }

    @Test
    void writesThatThrowFailTheirRowAlone() {
        DrainReport report = drain.tick(ALL, 4, row -> switch ((int) number(row)) {
            case 1 -> doneWithResult(row).with(tx -> tx.index("missing"));
            case 3 -> Outcome.DONE;
            default -> doneWithResult(row);
        });
        assertThat(report.done()).isEqualTo(3);
        assertThat(report.superseded()).isZero();
        assertThat(report.failures())
                .singleElement()
                .satisfies(f -> assertThat(f.cause()).hasMessageContaining("missing"));
        assertThat(contents("jobs")).containsExactly(1L, 4L, 5L);
        assertThat(contents("results")).containsExactly(0L, 2L);
        assertThat(drain.position(ALL)).contains(Key.of(3));
    }

    @Test
    void outcomesWritesAndThePositionAreOneCommit() {
        long before = store.stats().commits();
        drain.tick(ALL, 3, row -> {
            assertThat(store.stats().commits() - before).as("the page's note").isOne();
            return doneWithResult(row);
        });
        assertThat(store.stats().commits() - before).isEqualTo(2);
        assertThat(contents("results")).isEqualTo(numbers(0, 3));
    }

    @Test
    void anErrorIsThrownOnButCannotBlockTheRowsBehindIt() {
        Handler<Row> handler = row -> {
            if (number(row) == 2) {
                throw new StackOverflowError();
            }
            return Outcome.DONE;
        };
        assertThatThrownBy(() -> drain.tick(ALL, 50, handler)).isInstanceOf(StackOverflowError.class);
        drain.tick(ALL, 50, handler);
        assertThat(contents("jobs")).containsExactly(2L);
    }

    @Test
    void anInterruptEndsThePageAndStaysSet() {
        DrainReport report = drain.tick(ALL, 50, row -> {
            if (number(row) == 2) {
                throw new InterruptedException();
            }
            return Outcome.DONE;
        });
        assertThat(Thread.interrupted()).isTrue();
        assertThat(report.truncated()).isTrue();
        assertThat(contents("jobs")).isEqualTo(numbers(2, 6));
    }

    @Test
    void handlersRunOutsideTheWriterLockAndPinNothing() {
        DrainReport report = drain.tick(ALL, 1, row -> {
            CompletableFuture.runAsync(() -> put("results", 7)).get();
            return store.stats().openSnapshots() == 0 ? Outcome.DONE : Outcome.KEEP;
        });
        assertThat(report.done()).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aSlowTickNeverMovesThePositionBack(int ticksBefore) {
        put("jobs", numbers(6, 9));
        IntStream.range(0, ticksBefore).forEach(i -> drain.tick(ALL, 1, row -> Outcome.KEEP));
        drain.tick(ALL, 1, slow -> {
            drain.tick(ALL, 2, row -> Outcome.KEEP);
            drain.tick(ALL, 2, row -> Outcome.KEEP);
            return Outcome.KEEP;
        });
        assertThat(drain.position(ALL)).contains(Key.of(4 + ticksBefore));
    }

    @Test
    void aSlowTickDoesNotReviveALapThatHasEnded() {
        drain.tick(ALL, 1, slow -> {
            drain.tick(ALL, 3, row -> Outcome.KEEP);
            drain.tick(ALL, 3, row -> Outcome.KEEP);
            return Outcome.KEEP;
        });
        assertThat(drain.position(ALL)).isEmpty();
    }

    @Test
    void ticksOnManyThreadsCommitEachRowsWritesOnce() {
        put("jobs", numbers(0, 500));
        Handler<Row> count = row -> Outcome.DONE.with(
                tx -> tx.index("results").put(Key.of(tx.index("results").count(ALL)), EMPTY));
        List<CompletableFuture<Void>> threads = IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> {
                            while (drain.tick(ALL, 7 + i, count).truncated()) {
                                Thread.onSpinWait();
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        threads.forEach(CompletableFuture::join);
        assertThat(contents("jobs")).isEmpty();
        assertThat(contents("results")).hasSize(500);
    }

    @Test
    void idleTicksWriteNothing() {
        drain.tick(ALL, 50, row -> Outcome.KEEP);
        assertWritesNothing(() -> drain.tick(ALL, 50, row -> Outcome.KEEP));
        drain.tick(ALL, 2, row -> Outcome.DONE);
        store.index("jobs").deleteRange(ALL);
        assertWritesNothing(() -> assertThat(Drain.open(store, "worker", "jobs").tick(ALL, 2, row -> Outcome.DONE))
                .isEqualTo(new DrainReport(0, 0, List.of(), 0, false, true)));
    }

    @Test
    void aGuardedIndexIsDrainedOnlyByItsCurrentOwner() {
        Owner owner = store.acquire("shard", "jobs");
        Drain owned = Drain.open(store, owner, "worker", "jobs");
        assertThat(owned.tick(ALL, 2, row -> Outcome.DONE).done()).isEqualTo(2);

        List<Row> offered = new ArrayList<>();
        Handler<Row> note = row -> offered.add(row) ? Outcome.DONE : Outcome.KEEP;
        assertRefused(FencedException.class, "jobs", () -> drain.tick(ALL, 2, note));
        assertRefused(FencedException.class, "jobs", () -> Drain.open(store, "other", "jobs"));
        assertThatThrownBy(() -> owned.tick(ALL, 2, row -> {
                    store.acquire("shard");
                    return Outcome.DONE;
                }))
                .isInstanceOf(FencedException.class);
        assertRefused(FencedException.class, "shard", () -> owned.tick(ALL, 2, note));
        assertThat(offered).isEmpty();
        assertThat(contents("jobs")).isEqualTo(numbers(2, 6));
    }

    @Test
    void anIndexMadeAgainWithOtherColumnsStartsANewLap() {
        drain.tick(ALL, 2, row -> Outcome.KEEP);
        store.dropIndex("jobs");
        store.index("jobs", Column.text("name")).put(Key.of("a"), EMPTY);
        assertThat(drain.tick(ALL, 2, row -> Outcome.DONE).done()).isOne();
    }

    @Test
    void misuseNamesItsCauseAndChangesNothing() {
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        assertRefused(bad, "missing", () -> Drain.open(store, "other", "missing"));
        assertRefused(bad, "position in index 'jobs'", () -> Drain.open(store, "worker", "results"));
        assertRefused(bad, "1 to 200", () -> Drain.open(store, "", "jobs"));
        assertRefused(bad, "1 to 200", () -> Drain.open(store, "é".repeat(101), "jobs"));
        assertRefused(bad, "limit", () -> drain.tick(ALL, 0, row -> Outcome.DONE));
        assertRefused(bad, "n:int64", () -> drain.tick(ALL.through(Key.of("text")), 1, row -> Outcome.DONE));
        assertRefused(NullPointerException.class, "handler", () -> drain.tick(ALL, 1, null));
        assertRefused(
                IllegalStateException.class,
                "transaction",
                () -> store.write(tx -> drain.tick(ALL, 1, row -> Outcome.DONE)));
    }
}
