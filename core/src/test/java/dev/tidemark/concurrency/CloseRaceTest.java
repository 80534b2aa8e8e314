package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Durability;
import dev.tidemark.Options;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.local.LocalDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A call that races with a close gives a right answer or {@code IllegalStateException}, and nothing else. */
class CloseRaceTest {
    private static final int ROUNDS = Integer.getInteger("race.rounds", 5);

    private final AtomicInteger refusals = new AtomicInteger();

    @TempDir
    Path directory;

    /** The next opening reuses and then truncates the pages that the late readers are still on. */
    @Test
    void closingWhileEightThreadsScanGivesValidRowsOrIllegalState() {
        AtomicReference<Store> current = new AtomicReference<>(TestStores.openTiny(directory, 0));
        Ledger.create(current.get());
        try (Race race = new Race()) {
            for (int pair = 0; pair < 4; pair++) {
                race.repeat(unlessClosed(() -> new Ledger(current.get()).checkSnapshot()));
                race.repeat(unlessClosed(() -> new Ledger(current.get()).checkPage()));
            }
            for (int round = 1; round <= ROUNDS; round++) {
                race.awaitRounds(2);
                current.get().close();
                Store reopened = TestStores.openTiny(directory, round);
                new Ledger(reopened).transfer();
                reopened.compact();
                current.set(reopened);
            }
            current.get().close();
            race.awaitRounds(2);
        }
        assertThat(refusals).hasValueGreaterThanOrEqualTo(8);
    }

    @Test
    void closingASnapshotUnderItsReadersGivesValidRowsOrIllegalState() {
        try (Store store = TestStores.openTiny(directory, 0);
                Race race = new Race()) {
            Ledger ledger = Ledger.create(store);
            AtomicReference<Snapshot> shared = new AtomicReference<>(store.snapshot());
            for (int reader = 0; reader < 4; reader++) {
                race.repeat(unlessClosed(() -> Ledger.check(shared.get())));
            }
            for (int round = 0; round < 3 * ROUNDS; round++) {
                if (round % 2 == 0) {
                    store.compact();
                }
                race.awaitRounds(1);
                shared.getAndSet(store.snapshot()).close();
                for (int i = 0; i < 5; i++) {
                    ledger.transfer();
                }
            }
            shared.get().close();
            race.awaitRounds(2);
            assertThat(refusals).hasValueGreaterThanOrEqualTo(4);
            assertThat(store.stats().openSnapshots()).isZero();
            store.verify();
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingBesideEveryOtherCallKeepsExactlyTheAcknowledgedCommits(Durability durability, @TempDir Path backups) {
        Options options = Options.defaults().withDurability(durability);
        AtomicLong acknowledged = new AtomicLong();
        AtomicInteger backupCount = new AtomicInteger();
        try (Store store = TestStores.openTiny(directory, 0)) {
            Ledger.create(store);
        }
        for (int round = 1; round <= ROUNDS; round++) {
            Store store = TestStores.open(new LocalDisk(directory), options, TestStores.tiny(round));
            Ledger ledger = new Ledger(store);
            assertThat(ledger.checkSnapshot()).isEqualTo(acknowledged.get());
            Runnable transfer = () -> acknowledged.accumulateAndGet(ledger.transfer(), Math::max);
            List<Runnable> calls = List.of(
                    transfer,
                    transfer,
                    ledger::checkGet,
                    ledger::checkSnapshot,
                    store::sync,
                    store::stats,
                    store::verify,
                    store::compact,
                    () -> store.acquire("owner", "elsewhere"),
                    () -> store.backup(backups.resolve("copy" + backupCount.incrementAndGet())));
            try (Race race = new Race()) {
                calls.forEach(call -> race.repeat(unlessClosed(call)));
                race.awaitRounds(1);
                race.start(store::close);
                store.close();
            }
        }
        try (Store store = Store.open(directory)) {
            assertThat(new Ledger(store).checkSnapshot()).isEqualTo(acknowledged.get());
            store.verify();
        }
    }

    private Runnable unlessClosed(Runnable call) {
        return () -> {
            try {
                call.run();
            } catch (IllegalStateException closed) {
                assertThat(closed).hasMessageContaining("is closed");
                refusals.incrementAndGet();
            }
        };
    }
}
