package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** No handler starts for a row that has been replaced, or under an owner that has been fenced. */
class StaleWorkTest extends StoreTestBase {
    private static final Column N = Column.int64("n");

    private final List<Long> ran = new ArrayList<>();

    @Test
    void aTimerReplacedEarlierInThePageFiresOnlyWithItsNewPayload() {
        TimerQueue timers = TimerQueue.open(store, "q", N);
        timers.schedule(Key.of(1), EPOCH, new byte[] {1});
        timers.schedule(Key.of(2), EPOCH, new byte[] {2});
        for (int tick = 0; tick < 2; tick++) {
            timers.fire(EPOCH, 50, timer -> {
                ran.add((long) timer.payload()[0]);
                if (timer.identity().equals(Key.of(1))) {
                    timers.cancel(Key.of(2));
                    timers.schedule(Key.of(2), EPOCH, new byte[] {3});
                }
                return Outcome.DONE;
            });
        }
        assertThat(ran).containsExactly(1L, 3L);
        assertThat(timers.size()).isZero();
    }

    @Test
    void aRowRewrittenOutOfTheRangeEarlierInThePageIsNotOffered() {
        put("jobs", numbers(0, 3));
        Range soFar = Range.all().idAtMost(store.index("jobs").lastId());
        Drain.open(store, "d", "jobs").tick(soFar, 50, row -> {
            ran.add(row.key().getLong(0));
            put("jobs", 1);
            return Outcome.DONE;
        });
        assertThat(ran).containsExactly(0L, 2L);
        assertThat(contents("jobs")).containsExactly(1L);
    }

    @Test
    void aRowThatIsGoneAtItsTurnAndBackBeforeTheCommitLeavesTheDrainIncomplete() {
        put("jobs", numbers(0, 3));
        DrainReport report = Drain.open(store, "d", "jobs").tick(Range.all(), 50, row -> {
            if (row.key().equals(Key.of(0))) {
                store.index("jobs").delete(Key.of(1));
            } else {
                put("jobs", 1);
            }
            return Outcome.DONE;
        });
        assertThat(contents("jobs")).containsExactly(1L);
        assertThat(report.truncated()).as("truncated").isTrue();
    }

    @Test
    void theWritesOfAKeptRowAreLeftOutIfAnOlderRowWasSwappedIn() {
        put("rebuilt", 1);
        put("jobs", 1);
        DrainReport report = Drain.open(store, "d", "jobs").tick(Range.all(), 50, row -> {
            store.write(tx -> {
                tx.dropIndex("jobs");
                tx.renameIndex("rebuilt", "jobs");
            });
            return Outcome.KEEP.with(tx -> tx.index("jobs").put(Key.of(2), EMPTY));
        });
        assertThat(report.superseded()).as("superseded").isEqualTo(1);
        assertThat(contents("jobs")).containsExactly(1L);
    }

    @Test
    void aFencedQueueStartsNoMoreTimers() {
        TimerQueue timers = TimerQueue.open(store, "q", N);
        numbers(0, 50).forEach(n -> timers.schedule(Key.of(n), EPOCH, EMPTY));
        assertThatThrownBy(() -> timers.fire(EPOCH, 50, timer -> {
                    ran.add(timer.identity().getLong(0));
                    TimerQueue.open(store, "q", N);
                    return Outcome.DONE;
                }))
                .isInstanceOf(FencedException.class);
        assertThat(ran).containsExactly(0L);
        assertThat(timers.size()).isEqualTo(50);
    }

    @Test
    void aDrainStartsNoMoreRowsOnceAnOwnerGuardsItsIndex() {
        put("jobs", numbers(0, 50));
        assertThatThrownBy(() -> Drain.open(store, "d", "jobs").tick(Range.all(), 50, row -> {
                    ran.add(row.key().getLong(0));
                    store.acquire("shard", "jobs");
                    return Outcome.DONE;
                }))
                .isInstanceOf(FencedException.class);
        assertThat(ran).containsExactly(0L);
    }

    @Test
    void anIdleTickDoesNotWaitForTheWriter() {
        put("jobs", List.of());
        Owner owner = store.acquire("shard", "jobs");
        Drain drain = Drain.open(store, owner, "d", "jobs");
        TimerQueue timers = TimerQueue.open(store, "q", N);
        timers.schedule(Key.of(1), EPOCH.plusSeconds(1), EMPTY);

        List<DrainReport> reports = store.compute(tx -> CompletableFuture.supplyAsync(() -> List.of(
                        drain.tick(Range.all(), 50, row -> Outcome.DONE),
                        timers.fire(EPOCH, 50, timer -> Outcome.DONE)))
                .orTimeout(20, TimeUnit.SECONDS)
                .join());
        assertThat(reports).containsOnly(new DrainReport(0, 0, List.of(), 0, false, true));
    }
}
