package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.FencedException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.HookedDisk;
import dev.tidemark.concurrency.Ledger;
import dev.tidemark.concurrency.Race;
import dev.tidemark.space.StoreFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private static final Options EXISTING = Options.defaults().withCreateIfMissing(false);

    private Store store;

    @TempDir
    Path directory;

    @TempDir
    Path target;

    @BeforeEach
    void open() {
        store = TestStores.openTiny(directory, 1);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aBackupHasTheRowsIdsWatermarksAndGuards() {
        Index timers = TestStores.loadTimers(store, 0, 500);
        timers.put(Key.of(7, 7), new byte[100_000]);
        store.watermark("done").advance(Key.of(7));
        long epoch = store.acquire("shard", "done").epoch();
        store.backup(target);
        try (Store copy = Store.open(target, EXISTING)) {
            assertThat(copy.index("timers").stream(Range.all()).toList())
                    .isEqualTo(timers.stream(Range.all()).toList());
            assertThat(copy.index("timers").put(Key.of(0, 0), new byte[1])).isGreaterThan(timers.lastId());
            assertThat(copy.watermark("done").doneThrough()).contains(Key.of(7));
            assertThatThrownBy(() -> copy.watermark("done").reset()).isInstanceOf(FencedException.class);
            assertThat(copy.acquire("shard").epoch()).isGreaterThan(epoch);
        }
    }

    @Test
    void backupsBesideWritersReadersAndCompactionAreWholeCommits() {
        Ledger ledger = Ledger.create(store);
        try (Race race = new Race()) {
            race.repeat(ledger::transfer);
            race.repeat(ledger::checkSnapshot);
            race.repeat(store::compact);
            for (int round = 0; round < 10; round++) {
                race.awaitRounds(1);
                long before = ledger.checkSnapshot();
                store.backup(target.resolve("copy" + round));
                try (Store copy = Store.open(target.resolve("copy" + round), EXISTING)) {
                    assertThat(new Ledger(copy).checkSnapshot()).isBetween(before, ledger.checkSnapshot());
                    copy.verify();
                }
            }
        }
    }

    @Test
    void writersFinishWhileABackupIsStoppedAndDoNotChangeIt() {
        Ledger ledger = Ledger.create(store);
        TestStores.loadTimers(store, 0, 10_000);
        HookedDisk disk = new HookedDisk(target);
        disk.before("write", () -> {
            try (Race race = new Race()) {
                race.start(() -> {
                    ledger.transfer();
                    store.index("timers").deleteRange(Range.all());
                    store.compact();
                });
            }
        });
        TestStores.backup(store, disk.disk());
        assertThat(ledger.checkSnapshot()).isGreaterThan(2);
        try (Store copy = Store.open(target, EXISTING)) {
            assertThat(new Ledger(copy).checkSnapshot()).isZero();
            assertThat(copy.index("timers").count(Range.all())).isEqualTo(10_000);
        }
    }

    @Test
    void aDirectoryThatHoldsAnythingIsRefusedAndLeftAlone() throws IOException {
        Path notes = Files.writeString(target.resolve("notes.txt"), "mine");
        assertThatThrownBy(() -> store.backup(target))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("notes.txt");
        assertThat(target.toFile().list()).containsExactly("notes.txt");
        assertThat(notes).hasContent("mine");
    }

    @Test
    void damageIsNotCopiedUnderAFreshChecksum() throws IOException {
        TestStores.loadTimers(store, 0, 10_000);
        store.compact();
        try (RandomAccessFile file =
                new RandomAccessFile(StoreFiles.dataIn(directory).toFile(), "rw")) {
            file.seek(80 * 4096 + 2000);
            file.writeLong(0x5555_5555_5555_5555L);
        }
        assertThatThrownBy(() -> store.backup(target)).isInstanceOf(CorruptStoreException.class);
        assertThatThrownBy(store::compact).isInstanceOf(CorruptStoreException.class);
        assertThatThrownBy(() -> Store.open(target, EXISTING)).isInstanceOf(IllegalArgumentException.class);
    }
}
