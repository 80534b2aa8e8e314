package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.Store;
import dev.tidemark.damage.StagedLosses;
import dev.tidemark.work.shared.StoredValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a row that salvage brings back out of date can disagree with its partner. */
class OutdatedRowsRepairTest {
    private static final String DUE = "tidemark.timers.due/q";
    private static final String LOOKUP = "tidemark.timers.lookup/q";
    private static final String DEAD = "tidemark.timers.dead/q";
    private static final String HISTORIES = "tidemark.timers.dead.history/q";
    private static final Key A = Key.of(1);
    private static final Instant LATER = EPOCH.plusSeconds(9);

    private final Store store = Store.inMemory();
    private final TimerQueue queue = TimerQueue.open(store, "q", Column.int64("n"));
    private final StagedLosses damage = new StagedLosses();

    @AfterEach
    void close() {
        store.close();
    }

    private List<Row> rows(String index) {
        return store.index(index).stream(Range.all()).toList();
    }

    /** Copies a row's bytes back. Its id is new, so a test writes the rows in the order that their ids should have. */
    private void putBack(String index, List<Row> rows) {
        rows.forEach(row -> store.index(index).put(row.key(), row.value()));
    }

    private List<WorkLoss> repair() {
        return new WorkRepair().apply(store, damage.report());
    }

    @ParameterizedTest
    @ValueSource(strings = {DUE, LOOKUP})
    void aCancelledTimerStaysCancelledAndIsNotReported(String index) {
        queue.schedule(A, EPOCH, new byte[0]);
        List<Row> old = rows(index);
        queue.cancel(A);
        queue.owner().release();
        putBack(index, old);
        damage.add(Kind.DOUBTFUL_ROWS, index);

        assertThat(repair()).isEmpty();
        assertThat(rows(DUE)).isEmpty();
        assertThat(rows(LOOKUP)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {-9, 9})
    void ofTwoDueRowsWithNoLookupTheLaterWriteStays(long movedBySeconds) {
        queue.schedule(A, EPOCH, new byte[1]);
        queue.owner().write(tx -> tx.index(LOOKUP).delete(A));
        queue.schedule(A, EPOCH.plusSeconds(movedBySeconds), new byte[2]);
        queue.owner().release();
        store.index(LOOKUP).delete(A);
        damage.add(Kind.DOUBTFUL_ROWS, DUE).add(Kind.MISSING_ROWS, LOOKUP);

        assertThat(repair()).isEmpty();
        assertThat(queue.size()).isOne();
        assertThat(queue.get(A).orElseThrow().payload()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOldLookupRowDoesNotLendItsRecurrenceToALaterTimer(boolean isMoved) {
        Instant dueAt = queue.repeat(A, Recurrence.every(ofHours(1)), new byte[1], EPOCH)
                .dueAt();
        List<Row> old = rows(LOOKUP);
        queue.repeat(A, Recurrence.every(ofHours(2)), new byte[2], isMoved ? EPOCH : EPOCH.minus(ofHours(1)));
        queue.owner().release();
        putBack(LOOKUP, old);
        putBack(DUE, rows(DUE));
        damage.add(Kind.DOUBTFUL_ROWS, LOOKUP).add(Kind.MISSING_ROWS, LOOKUP);

        assertThat(repair())
                .extracting(WorkLoss::kind, WorkLoss::keys)
                .containsExactly(tuple(WorkKind.TIMER_HISTORIES, List.of(A)));
        ScheduledTimer timer = queue.get(A).orElseThrow();
        assertThat(timer.dueAt()).isEqualTo(isMoved ? dueAt.plus(ofHours(1)) : dueAt);
        assertThat(timer.recurrence()).isEmpty();
    }

    @Test
    void anOldPayloadDoesNotStandInForALostOne() {
        queue.schedule(A, EPOCH, new byte[1]);
        queue.owner().write(tx -> tx.index(LOOKUP).delete(A));
        queue.schedule(A, LATER, new byte[2]);
        queue.owner().release();
        store.index(DUE).deleteRange(Range.all().from(Key.of(LATER)));
        damage.add(Kind.DOUBTFUL_ROWS, DUE).add(Kind.MISSING_ROWS, DUE);

        assertThat(repair())
                .extracting(WorkLoss::kind, WorkLoss::keys)
                .containsExactly(tuple(WorkKind.TIMERS, List.of(A)));
        assertThat(queue.size()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {DEAD, HISTORIES})
    void aRedrivenLetterStaysGoneAndIsNotReported(String index) {
        queue.schedule(A, EPOCH, new byte[0]);
        Worker.on(queue).withRetry(Retry.fixed(ofHours(1)).atMost(1)).runDue(timer -> {
            throw new IllegalStateException("Down");
        });
        List<Row> old = rows(index);
        assertThat(queue.redrive(Range.all())).isOne();
        queue.owner().release();
        putBack(index, old);
        damage.add(Kind.DOUBTFUL_ROWS, index);

        assertThat(repair()).isEmpty();
        assertThat(rows(DEAD)).isEmpty();
        assertThat(rows(HISTORIES)).isEmpty();
        assertThat(queue.size()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tidemark.backfill.finished/job", "tidemark.backfill.positions/job"})
    void aParentThatTurnsUpLateRunsFromItsStartWhateverCameBack(String index) {
        queue.owner().release();
        List.of(A, Key.of(2))
                .forEach(key -> store.index("parents", Column.int64("n")).put(key, new byte[0]));
        Backfill job = Backfill.open(store, "job");
        job.run(Parents.inIndex("parents"), Slice.ofParents(1), parent -> Outcome.DONE);
        StoredValue.Writer fields = StoredValue.writer();
        store.index(index).put(A, (index.contains("positions") ? fields.key(Key.of(7)) : fields).toBytes());
        damage.add(Kind.DOUBTFUL_ROWS, index);

        assertThat(repair()).extracting(WorkLoss::kind).containsExactly(WorkKind.BACKFILL_PROGRESS);

        store.index("parents").put(A, new byte[1]);
        List<Key> runFromStart = new ArrayList<>();
        job.run(Parents.inIndex("parents"), Slice.all(), parent -> {
            if (parent.position().isEmpty()) {
                runFromStart.add(parent.key());
            }
            return Outcome.DONE;
        });
        assertThat(runFromStart).containsExactlyInAnyOrder(A, Key.of(2));
    }
}
