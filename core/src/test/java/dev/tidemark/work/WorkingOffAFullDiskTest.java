package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.Transaction;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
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
    private final SimulatedDisk disk = new SimulatedDisk(1);
    private Store store;
    private TimerQueue timers;

    @BeforeEach
    void limitTheDisk() {
        disk.setFreeBytes(Integer.getInteger("disk.mebibytes", 5) << 20);
        open();
    }

    private void open() {
        store = TestStores.open(disk, TestStores.BUFFERED, TestStores.standard(new SeededBackground(1)));
        timers = TimerQueue.open(store, "q", ID);
    }

    @AfterEach
    void verifyAndClose() {
        try (Store closing = store) {
            closing.verify();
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

    @Test
    void everyNewDrainWorksOrSaysThatTheDiskIsFull() {
        Index jobs = store.index("jobs", ID);
        fill(tx -> tx.index("jobs").put(randomId(), PAYLOAD));
        List<Drain> drains = new ArrayList<>();
        assertThatThrownBy(() -> {
                    while (drains.size() < 10_000) {
                        Drain drain = Drain.open(store, "d" + drains.size(), "jobs");
                        assertThat(drain.position(Range.all())).isEmpty();
                        drains.add(drain);
                    }
                })
                .isInstanceOf(StoreFullException.class);
        assertThat(drains).hasSizeGreaterThan(10);

        // Bookkeeping has used up its share now, and deletes still have theirs.
        Drain last = drains.get(drains.size() - 1);
        while (last.tick(Range.all(), 50, this::finish).truncated()) {}
        assertThat(jobs.count(Range.all())).isZero();
    }

    @Test
    void aDrainsPositionOnAFullDiskOutlastsARestart() {
        Index jobs = store.index("jobs", ID);
        store.write(tx -> IntStream.range(0, 100).forEach(n -> tx.index("jobs").put(randomId(), PAYLOAD)));
        FullDisk.fill(disk, store);
        Drain.open(store, "d", "jobs").tick(Range.all(), 50, row -> Outcome.KEEP);
        Key fiftieth = jobs.page(Range.all(), 50).rows().get(49).key();
        store.close();
        open();
        assertThat(Drain.open(store, "d", "jobs").position(Range.all())).contains(fiftieth);
    }

    @Test
    void onlyBookkeepingMayUseTheReserveAndOnlyAShareOfIt() {
        store.index("jobs", ID);
        FullDisk.fill(disk, store);
        assertThatThrownBy(() -> store.write(this::writeMuch)).isInstanceOf(StoreFullException.class);
        assertThatThrownBy(() -> store.write(tx -> {
                    tx.asBookkeeping(() -> tx.index("jobs").put(randomId(), PAYLOAD));
                    writeMuch(tx);
                }))
                .isInstanceOf(StoreFullException.class);

        store.write(tx -> tx.asBookkeeping(() -> writeMuch(tx)));
        try (OpenTransaction tx = store.begin()) {
            tx.asBookkeeping(() -> tx.index("jobs").put(randomId(), new byte[20_000]));
            tx.commit();
        }
        assertThat(store.index("jobs").count(Range.all())).isEqualTo(2);
        assertThatThrownBy(() -> store.write(
                        tx -> tx.asBookkeeping(() -> tx.index("jobs").put(randomId(), new byte[400_000]))))
                .isInstanceOf(StoreFullException.class);
    }

    /** Writes more than a full disk has spare, and less than the share for bookkeeping. */
    private long writeMuch(Transaction tx) {
        return tx.index("jobs").put(randomId(), new byte[100_000]);
    }

    @Test
    void theUsersOwnWritesDoNotDrawOnTheReserve() {
        store.index("jobs", ID).put(randomId(), PAYLOAD);
        timers.schedule(randomId(), EPOCH, PAYLOAD);
        FullDisk.fill(disk, store);
        Outcome outcome = Outcome.DONE.with(this::writeMuch);

        assertThatThrownBy(() -> timers.schedule(randomId(), EPOCH, new byte[100_000]))
                .isInstanceOf(StoreFullException.class);
        for (DrainReport report : List.of(
                timers.fire(LATER, 50, timer -> outcome),
                Drain.open(store, "d", "jobs").tick(Range.all(), 50, row -> outcome))) {
            assertThat(report.failures())
                    .singleElement()
                    .extracting(DrainReport.Failure::cause)
                    .isInstanceOf(StoreFullException.class);
        }
        for (Handler<Parent> handler : List.<Handler<Parent>>of(parent -> outcome, parent -> {
            parent.save(Key.of(1), this::writeMuch);
            return Outcome.DONE;
        })) {
            assertThatThrownBy(() -> Backfill.open(store, "job").run(Parents.inIndex("jobs"), Slice.all(), handler))
                    .hasCauseInstanceOf(StoreFullException.class);
        }
        Worker.on(timers).runDue(timer -> outcome);
        assertThat(timers.size()).isOne();
        assertThat(store.index("jobs").count(Range.all())).isOne();
    }

    @Test
    void aWorkerRecordsRetriesAndDeadLettersOnAFullDisk() {
        Key failing = randomId();
        timers.schedule(failing, EPOCH, PAYLOAD);
        FullDisk.fill(disk, store);
        Worker worker =
                Worker.on(timers).withRetry(Retry.fixed(Duration.ofSeconds(1)).atMost(2));
        for (int attempt = 1; attempt <= 2; attempt++) {
            assertThat(timers.get(failing).orElseThrow().attempt()).isEqualTo(attempt);
            worker.withClock(Clock.fixed(LATER.plusSeconds(attempt), ZoneOffset.UTC))
                    .runDue(timer -> {
                        assertThat(timers.running()).hasSize(1);
                        throw new IOException("Refused");
                    });
        }
        assertThat(timers.deadLetters(Range.all(), 1)
                        .timers()
                        .get(0)
                        .lastError()
                        .orElseThrow())
                .contains("Refused");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fire", "worker", "fair worker"})
    void timersRunOnceBookkeepingHasUsedUpItsShare(String how) {
        store.index("jobs", ID);
        long count = fillWithTimers();
        assertThatThrownBy(() -> IntStream.range(0, 100_000)
                        .forEach(n -> store.write(
                                tx -> tx.asBookkeeping(() -> tx.index("jobs").put(randomId(), new byte[900])))))
                .isInstanceOf(StoreFullException.class);
        if (how.equals("fire")) {
            while (timers.fire(LATER, 50, this::finish).truncated()) {}
        } else {
            Worker worker = Worker.on(timers).withConcurrency(16);
            (how.equals("worker") ? worker : worker.withFairness(1)).runDue(this::finish);
        }
        assertThat(calls).hasValue(count);
        assertThereIsRoom();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWorkerThatFirstStartsOnAFullDiskRunsEveryTimerOnce(boolean isFair) {
        long count = fillWithTimers();
        Worker settings = isFair ? Worker.on(timers).withFairness(1) : Worker.on(timers);
        try (Worker worker = settings.withConcurrency(16).start(this::finish)) {
            WorkerTestBase.until(() -> worker.done() >= count || !worker.isRunning());
            assertThat(worker.failure()).isEmpty();
        }
        assertThat(calls).hasValue(count);
        assertThereIsRoom();
    }

    @ParameterizedTest(name = "{0} timers")
    @ValueSource(ints = {300, 12_000})
    void aWorkerWithLimitsKeepsThemOnAFullDiskAndWaitsOnlyIfItsListDoesNotFit(int count) {
        store.write(tx -> IntStream.range(0, count).forEach(n -> timers.schedule(tx, randomId(), EPOCH, new byte[0])));
        FullDisk.fill(disk, store);
        Worker worker = Worker.on(timers).withStrictOrder().withRateLimitPerTenant(200, Duration.ofHours(1));

        long onAFullDisk = worker.runDue(this::finish);
        disk.setFreeBytes(50 << 20);
        worker.runDue(this::finish);

        assertThat(List.of(onAFullDisk, calls.get())).containsExactly(count == 300 ? 200L : 0L, 200L);
    }
}
