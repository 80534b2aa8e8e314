package dev.tidemark.damage;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofHours;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.map.ExpiringMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.space.StoreFiles;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Recurrence;
import dev.tidemark.work.Retry;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits of the repair that follows a salvage: memory, crashes, a full disk, and rows that it cannot read. */
class SalvageRepairTest {
    private static final Recurrence HOURLY = Recurrence.every(ofHours(1));
    private static final String DUE = "tidemark.timers.due/hooks";
    private static final String LOOKUP = "tidemark.timers.lookup/hooks";

    @TempDir
    Path original;

    @TempDir
    Path copy;

    private static TimerQueue hooks(Store store) {
        return TimerQueue.open(store, "hooks", Column.int64("tenant"), Column.int64("n"));
    }

    private static ExpiringMap<Long, Long> map(Store store, String name) {
        return ExpiringMap.open(store, name, KeyCodec.int64(), ValueCodec.int64(), () -> EPOCH);
    }

    @Test
    void everyRecurringTimerCanBeRepeatedAfterAPageIsLost() throws IOException {
        try (Store store = Store.open(original, TestStores.BUFFERED)) {
            TimerQueue queue = hooks(store);
            for (int n = 0; n < 2000; n++) {
                queue.repeat(Key.of(0, n), HOURLY, ("payload " + n + ".").getBytes(ISO_8859_1), EPOCH);
            }
            store.compact();
        }
        byte[] data = Files.readAllBytes(StoreFiles.dataIn(original));
        data[new String(data, ISO_8859_1).indexOf("payload 1000.")] ^= 1;
        Files.write(StoreFiles.dataIn(original), data);

        SalvageReport report = Store.salvage(original, copy);

        try (Store store = Store.open(copy, TestStores.BUFFERED)) {
            TimerQueue queue = hooks(store);
            List<Key> absent = new ArrayList<>();
            for (int n = 0; n < 2000; n++) {
                if (queue.get(Key.of(0, n)).isEmpty()) {
                    absent.add(Key.of(0, n));
                }
                queue.repeat(Key.of(0, n), HOURLY, new byte[0], EPOCH);
            }
            assertThat(absent).contains(Key.of(0, 1000)).hasSizeLessThan(200);
            assertThat(report.workLosses())
                    .extracting(WorkLoss::kind, WorkLoss::workflow, WorkLoss::keys, WorkLoss::listedIn)
                    .containsExactly(tuple(WorkKind.TIMERS, "hooks", absent, Optional.empty()));
            assertThat(queue.size()).isEqualTo(2000);
        }
    }

    @Test
    void aLetterWithoutItsHistoryIsNotRedrivenBesideItsNextOccurrence() {
        Key identity = Key.of(0, 0);
        try (Store store = Store.open(original, TestStores.BUFFERED)) {
            TimerQueue queue = hooks(store);
            queue.repeat(identity, HOURLY, new byte[0], EPOCH);
            Worker.on(queue).withRetry(Retry.fixed(ofHours(1)).atMost(1)).runDue(timer -> {
                throw new IOException("HTTP 503");
            });
            queue.owner().write(tx -> tx.dropIndex("tidemark.timers.dead.history/hooks"));
        }

        assertThat(Store.salvage(original, copy).workLosses())
                .extracting(WorkLoss::description)
                .singleElement()
                .asString()
                .contains("unless their timer still recurs");

        try (Store store = Store.open(copy, TestStores.BUFFERED)) {
            TimerQueue queue = hooks(store);
            assertThat(queue.redrive(Range.all())).isZero();
            queue.cancel(identity);
            assertThat(queue.redrive(Range.all())).isOne();
        }
    }

    @Test
    void moreLostTimersThanTheHeapHoldsAreListedInTheCopy() {
        try (Store store = Store.open(original, TestStores.BUFFERED)) {
            TimerQueue queue = TimerQueue.open(store, "hooks", Column.int64("n"), Column.bytes("padding"));
            queue.owner().write(tx -> {
                for (int n = 0; n < 30_000; n++) {
                    queue.schedule(tx, Key.of(n, new byte[400]), EPOCH, new byte[0]);
                }
                tx.index(DUE).deleteRange(Range.all());
            });
        }
        assertThat(ChildJvm.run(List.of("-Xmx16m"), Salvager.class, original, copy))
                .isEqualTo("30000 1000 tidemark.lost.timers/hooks");
        try (Store store = Store.open(copy)) {
            assertThat(store.index("tidemark.lost.timers/hooks").count(Range.all()))
                    .isEqualTo(30_000);
            assertThat(store.index(LOOKUP).count(Range.all())).isZero();
        }
    }

    static final class Salvager {
        public static void main(String[] args) {
            WorkLoss loss = Store.salvage(Path.of(args[0]), Path.of(args[1]))
                    .workLosses()
                    .get(0);
            System.out.print(loss.count() + " " + loss.keys().size() + " "
                    + loss.listedIn().orElseThrow());
        }
    }

    private static SimulatedDisk queueWithoutLookups() {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (Store store = disk.openStore()) {
            TimerQueue queue = hooks(store);
            queue.owner().write(tx -> {
                for (int n = 0; n < 500; n++) {
                    queue.schedule(tx, Key.of(0, n), EPOCH, new byte[0]);
                }
                tx.dropIndex(LOOKUP);
            });
        }
        return disk;
    }

    private static boolean holdsRepairedStore(SimulatedDisk disk) {
        if (!disk.list().contains(DATA)) {
            return false;
        }
        try (Store store = disk.openStore()) {
            assertThat(store.index(LOOKUP).count(Range.all())).isEqualTo(500);
            assertThat(store.guardOf(DUE)).isPresent();
        }
        return true;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCrashLeavesNoStoreOrARepairedOne(boolean isWindows) {
        SimulatedDisk target = new SimulatedDisk(0).withWindowsRules(isWindows);
        List<SimulatedDisk> crashes = new ArrayList<>();
        target.beforeEachStep(step -> crashes.addAll(List.of(target.afterKill(), target.afterPowerCut())));
        TestStores.salvage(queueWithoutLookups(), target);

        assertThat(holdsRepairedStore(target.afterPowerCut())).isTrue();
        assertThat(crashes.stream().map(SalvageRepairTest::holdsRepairedStore)).contains(false, true);
    }

    @Test
    void aFullDiskLeavesNoStoreOrARepairedOne() {
        SimulatedDisk source = queueWithoutLookups();
        List<Boolean> outcomes = new ArrayList<>();
        for (long free = 0; !outcomes.contains(true); free += 8192) {
            SimulatedDisk target = new SimulatedDisk(0);
            target.setFreeBytes(free);
            try {
                TestStores.salvage(source, target);
                target.liftSpaceLimit();
                assertThat(holdsRepairedStore(target)).isTrue();
                outcomes.add(true);
            } catch (StoreFullException full) {
                assertThat(target.usedBytes()).isZero();
                outcomes.add(false);
            }
        }
        assertThat(outcomes).contains(false);
    }

    @Test
    void aRowOfAnotherFormatStopsTheRepairOfItsOwnWorkflowOnly() {
        try (Store store = Store.open(original)) {
            map(store, "a").put(1L, 1L, ofHours(1));
            store.index("tidemark.expiring.entries/a").put(Key.of(2), new byte[] {9});
            map(store, "b").put(1L, 1L, ofHours(1));
            store.index("tidemark.expiring.due/b").deleteRange(Range.all());
        }
        assertThat(Store.salvage(original, copy).workLosses())
                .extracting(WorkLoss::kind, WorkLoss::workflow)
                .containsExactly(tuple(WorkKind.UNCHECKED, "a"));
        try (Store store = Store.open(copy)) {
            assertThat(store.index("tidemark.expiring.entries/a").count(Range.all()))
                    .isEqualTo(2);
            assertThat(map(store, "b").count()).isOne();
        }
    }

    @Test
    void aTenantWhoseTurnsWereLostStillGetsThem() throws IOException {
        try (Store store = Store.open(original, TestStores.BUFFERED)) {
            TimerQueue queue = hooks(store);
            for (int n = 0; n < 2000; n++) {
                queue.schedule(Key.of(n / 1000, n), EPOCH, new byte[0]);
            }
            tenantsServed(queue, 1);
            // A mark by which to find the page that has the second tenant's next turns.
            Key tenant = Range.all().prefix(Key.of(1)).toKey();
            queue.owner()
                    .write(tx -> tx.index("tidemark.timers.ready/hooks")
                            .put(Key.of(tenant.getBytes(0), 0, EPOCH, 0), "the mark".getBytes(ISO_8859_1)));
            store.compact();
        }
        byte[] data = Files.readAllBytes(StoreFiles.dataIn(original));
        data[new String(data, ISO_8859_1).indexOf("the mark")] ^= 1;
        Files.write(StoreFiles.dataIn(original), data);

        assertThat(Store.salvage(original, copy).workLosses()).isEmpty();

        try (Store store = Store.open(copy, TestStores.BUFFERED)) {
            assertThat(tenantsServed(hooks(store), 4))
                    .containsExactly(Key.of(0, 1), Key.of(1, 1000), Key.of(0, 2), Key.of(1, 1001));
        }
    }

    private static List<Key> tenantsServed(TimerQueue queue, int turns) {
        List<Key> served = new ArrayList<>();
        Worker.on(queue).withFairness(1).runDue(timer -> {
            served.add(timer.identity());
            if (served.size() == turns) {
                Thread.currentThread().interrupt();
            }
            return Outcome.DONE;
        });
        assertThat(Thread.interrupted()).isTrue();
        return served;
    }
}
