package dev.tidemark.map;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.FullDisk;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.background.Scheduler;
import dev.tidemark.concurrency.Race;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How an {@link ExpiringMap} gives its space back. */
class ExpirySweepTest {
    private final Random random = new Random(1);
    private volatile Instant now = Instant.EPOCH;

    private ExpiringMap<Long, byte[]> open(Store store, String name) {
        return open(store, name, () -> now);
    }

    private static ExpiringMap<Long, byte[]> open(Store store, String name, InstantSource clock) {
        return ExpiringMap.open(store, name, KeyCodec.int64(), ValueCodec.bytes(), clock);
    }

    private void load(Store store, ExpiringMap<Long, byte[]> map, int count, Duration timeToLive) {
        store.write(tx -> random.longs(count).forEach(key -> map.in(tx).put(key, new byte[400], timeToLive)));
    }

    @Test
    void aReadOnlyStoreHidesExpiredEntriesAndIsNeverSwept(@TempDir Path directory) {
        try (Store store = Store.open(directory)) {
            open(store, "m").put(1L, new byte[1], ofSeconds(1));
            open(store, "m").put(2L, new byte[2], ofSeconds(9));
        }
        Thread caller = Thread.currentThread();
        AtomicInteger looks = new AtomicInteger();
        try (Store store = Store.openReadOnly(directory);
                Store swept = Store.inMemory()) {
            ExpiringMap<Long, byte[]> map = open(store, "m", () -> {
                looks.addAndGet(Thread.currentThread().equals(caller) ? 0 : 1);
                return Instant.EPOCH.plusSeconds(5);
            });
            assertThat(map.get(1L)).isNull();
            assertThat(map.get(2L)).hasSize(2);
            assertThat(map.count()).isOne();
            assertThatThrownBy(() -> map.remove(2L)).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> open(store, "other")).hasMessageContaining("no expiring map 'other'");

            open(swept, "m").put(1L, new byte[1], ofSeconds(1));
            now = now.plusSeconds(5);
            await(() -> swept.stats().rows() == 0);
            // A second sweep shows that the round of the first has ended.
            open(swept, "m").put(1L, new byte[1], ofSeconds(1));
            now = now.plusSeconds(5);
            await(() -> swept.stats().rows() == 0);
            assertThat(looks).as("looks by the sweeper").hasValue(0);
        }
    }

    private static void await(BooleanSupplier condition) {
        try (Race race = new Race()) {
            race.await(condition);
        }
    }

    private static List<Thread> sweepers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals(Scheduler.THREAD_NAME))
                .toList();
    }

    @Test
    void spaceComesBackWithNoCallOnThreadsThatEndWithTheStores(@TempDir Path dir) {
        try (Store store = Store.open(dir)) {
            load(store, open(store, "restarted"), 5000, ofSeconds(5));
        }
        await(() -> sweepers().isEmpty());

        long usedBytes;
        try (Store store = Store.open(dir);
                Store other = new SimulatedDisk(1).openStore()) {
            usedBytes = store.stats().usedBytes();
            ExpiringMap<Long, byte[]> restarted = open(store, "restarted");
            restarted.put(1L, new byte[1], ofSeconds(5));
            restarted.renew(1L, ofSeconds(6));
            for (int map = 0; map < 20; map++) {
                open(other, "map-" + map).put(1L, new byte[1], ofSeconds(5));
            }
            open(other, "dropped").drop();
            assertThat(sweepers()).hasSizeBetween(1, 9).allMatch(Thread::isDaemon);

            now = now.plusSeconds(5);
            await(() -> store.stats().rows() == 2 && other.stats().rows() == 0);
            assertThat(restarted.get(1L)).hasSize(1);
        }
        try (Store reopened = Store.open(dir)) {
            assertThat(reopened.stats().usedBytes()).isLessThan(usedBytes / 20);
        }
        await(() -> sweepers().isEmpty());
    }

    @Test
    void aTransactionHeldOpenInOneStoreStopsExpiryInNoOther() {
        try (Store held = Store.inMemory();
                Store other = Store.inMemory()) {
            AtomicInteger looks = new AtomicInteger();
            Thread caller = Thread.currentThread();
            open(held, "m", () -> {
                        Instant time = now;
                        looks.addAndGet(Thread.currentThread().equals(caller) || time.equals(Instant.EPOCH) ? 0 : 1);
                        return time;
                    })
                    .put(1L, new byte[1], ofSeconds(1));
            open(other, "m").put(1L, new byte[1], ofSeconds(9));

            try (OpenTransaction tx = held.begin()) {
                now = now.plusSeconds(1);
                await(() -> looks.get() > 0); // Its sweep now waits for the writer.
                now = now.plusSeconds(9);
                await(() -> other.stats().rows() == 0);
                assertThat(tx.index("tidemark.expiring.entries/m").count(Range.all()))
                        .isOne();
            }
        }
    }

    @Test
    void writesAloneKeepUpWithExpiry() {
        try (Store store = FullDisk.open(new SimulatedDisk(1))) {
            ExpiringMap<Long, byte[]> map = open(store, "busy");
            store.write(
                    tx -> { // The writer lock keeps the sweeper out.
                        for (int i = 0; i < 5000; i++) {
                            now = now.plusSeconds(1);
                            map.in(tx).put(random.nextLong(), new byte[8], ofSeconds(100));
                        }
                        assertThat(tx.index("tidemark.expiring.entries/busy").count(Range.all()))
                                .isEqualTo(100);
                    });
        }
    }

    @Test
    void aFullDiskIsSweptInSmallCommitsAndThenTakesWrites() {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (Store store = FullDisk.open(disk)) {
            // The background sweeper sees nothing expire, so the writer alone has to make room.
            Thread writer = Thread.currentThread();
            ExpiringMap<Long, byte[]> map =
                    open(store, "cache", () -> Thread.currentThread().equals(writer) ? now : Instant.EPOCH);
            // The entries that go first are scattered over more pages than the reserve has.
            for (int life = 1; life <= 6; life++) {
                load(store, map, 1000, ofSeconds(life));
            }
            FullDisk.fill(disk, store);
            assertThatThrownBy(() -> map.put(1L, new byte[500_000], ofSeconds(9)))
                    .isInstanceOf(StoreFullException.class);
            assertThat(map.count()).isEqualTo(6000);

            now = now.plusSeconds(6);
            map.put(1L, new byte[500_000], ofSeconds(9));
            assertThat(map.entries()).hasSize(1);
            store.verify();
        }
    }

    @Test
    void aMapThatCannotBeSweptHoldsUpNoOtherAndAnIdleLookWritesNothing() {
        try (Store store = new SimulatedDisk(1).openStore()) {
            AtomicInteger looks = new AtomicInteger();
            open(store, "broken", () -> {
                looks.incrementAndGet();
                throw new IllegalStateException("No time");
            });
            open(store, "idle").put(1L, new byte[0], ofSeconds(9));
            open(store, "expired").put(1L, new byte[0], ofSeconds(1));
            long commits = store.stats().commits();
            now = now.plusSeconds(1);
            await(() -> store.stats().rows() == 2);
            // Three more looks at one map span the end of that commit, and a whole round with nothing to do.
            int seen = looks.get();
            await(() -> looks.get() >= seen + 3);
            assertThat(store.stats().commits() - commits).isOne();
        }
    }
}
