package dev.tidemark.work;

import static dev.tidemark.TestStores.pagesReadBy;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.sim.SimulatedDisk;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A timer costs one descent in each of its two indexes, as the same rows do in two plain indexes of another store. */
class TimerCostTest {
    private static final int BATCH = 200;
    private static final Column ID = Column.uuid("id");
    private static final Instant LATER = EPOCH.plusSeconds(86_400);

    private final Store store = FullDisk.open(new SimulatedDisk(1));
    private final Store plain = FullDisk.open(new SimulatedDisk(1));
    private final TimerQueue timers = TimerQueue.open(store, "q", ID);
    private final SplittableRandom random = new SplittableRandom(1);
    private long pagesRead;
    private long plainPagesRead;

    @BeforeEach
    void load() {
        plain.index("due", Column.instant("dueAt"), ID);
        plain.index("lookup", ID);
        schedule(10_000);
        // A cancellation has the next tick read its timers again, but none after that.
        assertThat(timers.cancel(timers.schedule(Key.of(new UUID(0, 0)), LATER, new byte[0])))
                .isTrue();
        fire();
        pagesRead = 0;
        plainPagesRead = 0;
    }

    @AfterEach
    void close() {
        store.close();
        plain.close();
    }

    @Test
    void schedulingLooksEachIdentityUpOnce() {
        for (int round = 0; round < 10; round++) {
            schedule(BATCH);
        }
        assertThat(pagesRead).isBetween(1L, plainPagesRead * 11 / 10);
    }

    @Test
    void firingReadsOnePageAndThenOnlyDeletes() {
        for (int round = 0; round < 10; round++) {
            fire();
        }
        assertThat(pagesRead).isBetween(1L, plainPagesRead * 12 / 10);
    }

    private void schedule(int count) {
        List<Key> keys = Stream.generate(() -> Key.of(
                        EPOCH.plusSeconds(random.nextInt(86_400)), new UUID(random.nextLong(), random.nextLong())))
                .limit(count)
                .toList();
        pagesRead += pagesReadBy(
                store,
                () -> store.write(tx ->
                        keys.forEach(key -> timers.schedule(tx, key.slice(1, 2), key.getInstant(0), new byte[32]))));
        plainPagesRead += pagesReadBy(
                plain,
                () -> plain.write(tx -> keys.forEach(key -> {
                    tx.index("due").put(key, new byte[37]);
                    tx.index("lookup").put(key.slice(1, 2), new byte[19]);
                })));
    }

    private void fire() {
        pagesRead += pagesReadBy(
                store,
                () -> assertThat(
                                timers.fire(LATER, BATCH, timer -> Outcome.DONE).done())
                        .isEqualTo(BATCH));
        plainPagesRead += pagesReadBy(
                plain,
                () -> plain.write(tx -> {
                    for (Row row : tx.index("due").page(Range.all(), BATCH).rows()) {
                        tx.index("due").delete(row.key());
                        tx.index("lookup").delete(row.key().slice(1, 2));
                    }
                }));
    }
}
