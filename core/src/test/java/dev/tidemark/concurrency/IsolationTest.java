package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Durability;
import dev.tidemark.FencedException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.local.LocalDisk;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IsolationTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void readersSeeWholeCommitsWhilePagesAreReused(Durability durability) {
        Options options = Options.defaults().withDurability(durability);
        try (Store store = TestStores.open(new LocalDisk(directory), options, TestStores.tiny(1))) {
            Ledger ledger = Ledger.create(store);
            AtomicLong acknowledged = new AtomicLong();
            try (Snapshot first = store.snapshot();
                    Race race = new Race()) {
                for (int writer = 0; writer < 2; writer++) {
                    race.repeat(() -> acknowledged.accumulateAndGet(ledger.transfer(), Math::max));
                }
                race.repeat(ledger::checkPage);
                race.repeat(() -> {
                    long before = acknowledged.get();
                    assertThat(ledger.checkSnapshot()).isGreaterThanOrEqualTo(before);
                });
                race.repeat(() -> assertThat(Ledger.check(first)).isZero());
                race.awaitRounds(100);
            }
            assertThat(ledger.checkSnapshot()).isEqualTo(acknowledged.get());
            assertThat(store.stats().pagesWritten() * 4096)
                    .as("pages were reused")
                    .isGreaterThan(2 * store.stats().dataFileBytes());
            store.verify();
        }
    }

    @Test
    void readersDoNotWaitForATransactionOrSeeIt() {
        try (Store store = Store.open(directory)) {
            Index timers = TestStores.loadTimers(store, 0, 100);
            store.write(tx -> {
                tx.index("timers").deleteRange(Range.all());
                try (Race race = new Race()) {
                    race.start(() -> {
                        try (Snapshot snapshot = store.snapshot()) {
                            assertThat(snapshot.index("timers").count(Range.all()))
                                    .isEqualTo(100);
                        }
                        assertThat(timers.get(Key.of(7, 7))).isPresent();
                        assertThat(store.stats().rows()).isEqualTo(100);
                    });
                }
            });
            assertThat(timers.count(Range.all())).isZero();
        }
    }

    @Test
    void aCommitAfterLastIdWasReadHasAHigherId() {
        try (Store store = Store.open(directory);
                Race race = new Race()) {
            Index timers = TestStores.timers(store);
            AtomicLong next = new AtomicLong();
            for (int writer = 0; writer < 3; writer++) {
                race.repeat(() -> timers.put(Key.of(next.incrementAndGet(), 0), new byte[8]));
            }
            race.repeat(() -> {
                try (Snapshot snapshot = store.snapshot()) {
                    Range upToThen =
                            Range.all().idAtMost(snapshot.index("timers").lastId());
                    long seen = snapshot.index("timers").count(Range.all());
                    timers.put(Key.of(next.incrementAndGet(), 0), new byte[8]);
                    assertThat(timers.count(upToThen)).isEqualTo(seen);
                }
            });
            race.awaitRounds(100);
        }
    }

    @Test
    void noWriteOfAnOldOwnerLandsAfterItsSuccessorHasAcquired() {
        try (Store store = Store.open(directory, TestStores.BUFFERED);
                Race race = new Race()) {
            Index timers = TestStores.timers(store);
            AtomicReference<Owner> current = new AtomicReference<>(store.acquire("shard", "timers"));
            for (int writer = 0; writer < 2; writer++) {
                race.repeat(() -> writeUnlessFenced(current.get()));
            }
            for (int handover = 0; handover < 20; handover++) {
                race.awaitRounds(2);
                Owner successor = store.acquire("shard", "timers");
                long lastId = timers.lastId();
                race.awaitRounds(2);
                assertThat(timers.count(Range.all().idAbove(lastId))).isZero();
                current.set(successor);
            }
            assertThat(timers.count(Range.all())).isGreaterThanOrEqualTo(20);
        }
    }

    private static void writeUnlessFenced(Owner owner) {
        try {
            owner.write(tx -> tx.index("timers").put(Key.of(owner.epoch(), 0), new byte[8]));
        } catch (FencedException expected) {
            // Its successor has acquired.
        }
    }
}
