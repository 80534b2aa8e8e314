package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.Transaction;
import dev.tidemark.space.SmallDisk;
import java.nio.file.Path;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Finishing work is what makes room, so it must succeed on a disk that has none. */
@Timeout(120)
class WorkingOffAFullDiskTest {
    private static final Column ID = Column.uuid("id");
    private static final byte[] PAYLOAD = new byte[100];
    private static final Instant LATER = EPOCH.plusSeconds(86_400);

    private final SplittableRandom random = new SplittableRandom(1);
    private final AtomicLong calls = new AtomicLong();
    private SmallDisk disk;
    private Store store;
    private TimerQueue timers;

    @BeforeEach
    void mount(@TempDir Path folder) {
        disk = SmallDisk.mountOn(folder, Integer.getInteger("disk.mebibytes", 12));
        open();
    }

    private void open() {
        store = Store.open(disk.root().resolve("store"), TestStores.BUFFERED);
        timers = TimerQueue.open(store, "q", ID);
    }

    @AfterEach
    void unmount() {
        if (disk != null) {
            try (SmallDisk mounted = disk;
                    Store closing = store) {
                closing.verify();
                assertThat(mounted.usedBytes()).isPositive();
            }
        }
    }

    private Key randomId() {
        return Key.of(new UUID(random.nextLong(), random.nextLong()));
    }

    private void fill(Consumer<Transaction> add) {
        for (int perCommit : new int[] {100, 10, 1, 1}) {
            assertThatThrownBy(() -> {
                        while (calls.get() == 0) {
                            timers.owner().write(tx -> {
                                for (int i = 0; i < perCommit; i++) {
                                    add.accept(tx);
                                }
                            });
                        }
                    })
                    .isInstanceOf(StoreFullException.class);
        }
    }

    private long fillWithTimers() {
        fill(tx -> timers.schedule(tx, randomId(), EPOCH.plusSeconds(random.nextInt(86_400)), PAYLOAD));
        assertThat(timers.size()).isGreaterThan(5_000);
        return timers.size();
    }

    private <T> Outcome finish(T unused) {
        calls.incrementAndGet();
        return Outcome.DONE;
    }

    private void assertThereIsRoom() {
        assertThat(timers.size()).isZero();
        assertThat(store.index("tidemark.timers.lookup/q").count(Range.all())).isZero();
        for (int i = 0; i < 1000; i++) {
            timers.schedule(randomId(), EPOCH, PAYLOAD);
        }
    }

    @ParameterizedTest
    @CsvSource({"50,false", "1000,false", "1000,true"})
    void everyTimerFiresOnce(int limit, boolean restarts) {
        long count = fillWithTimers();
        if (restarts) {
            store.close();
            open();
        }
        DrainReport report;
        do {
            report = timers.fire(LATER, limit, this::finish);
            assertThat(report.failures()).isEmpty();
        } while (report.truncated());
        assertThat(calls).hasValue(count);
        assertThereIsRoom();
    }

    @Test
    void aCleanupRemovesEveryTimer() {
        long count = fillWithTimers();
        assertThat(timers.cleanUp(timers.planCleanup(LATER))).isEqualTo(count);
        assertThereIsRoom();
    }

    @Test
    void aDrainGetsPastTheRowsThatItKeeps() {
        Index jobs = store.index("jobs", ID);
        Drain drain = Drain.open(store, "d", "jobs");
        fill(tx -> tx.index("jobs").put(randomId(), PAYLOAD));
        Key lastKept = jobs.page(Range.all(), 120).rows().get(119).key();
        DrainReport report;
        do {
            report =
                    drain.tick(Range.all(), 50, row -> row.key().compareTo(lastKept) <= 0 ? Outcome.KEEP : finish(row));
        } while (report.truncated());
        assertThat(jobs.count(Range.all())).isEqualTo(120);
    }

    @Test
    void aDrainThatIsFirstOpenedOnAFullDiskEmptiesItsIndex() {
        Index jobs = store.index("jobs", ID);
        fill(tx -> tx.index("jobs").put(randomId(), PAYLOAD));
        long count = jobs.count(Range.all());
        Drain drain = Drain.open(store, "d", "jobs");
        DrainReport report;
        do {
            report = drain.tick(Range.all(), 50, this::finish);
        } while (report.truncated());
        assertThat(calls).hasValue(count);
        assertThat(jobs.count(Range.all())).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWorkerThatFirstStartsOnAFullDiskRunsEveryTimerOnce(boolean isFair) throws InterruptedException {
        long count = fillWithTimers();
        Worker settings = isFair ? Worker.on(timers).withFairness(1) : Worker.on(timers);
        try (Worker worker = settings.withConcurrency(16).start(this::finish)) {
            while (worker.done() < count && worker.isRunning()) {
                Thread.sleep(5);
            }
            assertThat(worker.failure()).isEmpty();
        }
        assertThat(calls).hasValue(count);
        assertThereIsRoom();
    }
}
