package dev.tidemark.damage;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Options;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.PosixOnly;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.damage.DamageRun.Outcome;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SeededBackground;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamageTest {
    private static final int SALVAGED_SEEDS = 3;

    @TempDir
    Path directory;

    @Test
    void damageGivesTheRightDataOrNamesItsPlace() {
        Long replayed = Long.getLong("damage.seed");
        Map<Outcome, Long> outcomes = (replayed == null ? LongStream.range(0, 10) : LongStream.of(replayed))
                .boxed()
                .flatMap(seed -> DamageRun.run(seed, replayed != null || seed < SALVAGED_SEEDS).stream())
                .collect(groupingBy(outcome -> outcome, TreeMap::new, counting()));
        assertTrue(outcomes.containsKey(Outcome.SALVAGED_IN_PART) && outcomes.containsKey(Outcome.RIGHT_DATA));
    }

    @Test
    void someOfThoseStoresHaveAnImage() {
        assertTrue(LongStream.range(0, SALVAGED_SEEDS)
                .anyMatch(seed -> new Specimen(new SplittableRandom(seed)).imagePages().length > 0));
    }

    @ParameterizedTest
    @CsvSource({"8, 4, is in format 4", "12, 4, requires features 0x4", "20, 8192, page size"})
    void aNewerFormatIsRefusedByNameAndLeftAlone(int field, int value, String complaint) throws IOException {
        loaded(directory).close();
        Path data = directory.resolve(StoreDirectory.DATA);
        byte[] bytes = Files.readAllBytes(data);
        for (int slot = 0; slot < 2; slot++) {
            ByteBuffer header = ByteBuffer.wrap(bytes).slice(slot * 4096, 512).putInt(field, value);
            CRC32C crc = new CRC32C();
            crc.update(header.slice(0, 508));
            header.putInt(508, (int) crc.getValue() ^ slot);
        }
        Files.write(data, bytes);

        String message = assertThrows(UnsupportedFormatException.class, () -> Store.open(directory))
                .getMessage();
        assertTrue(message.contains(StoreDirectory.DATA) && message.contains(complaint), message);
        assertArrayEquals(bytes, Files.readAllBytes(data));
    }

    @ParameterizedTest
    @CsvSource({"tidemark.data, 40, page 0", "tidemark.data, 4136, page 1", "tidemark.log, 4116, byte 4096"})
    void verifyFindsDamageDoneWhileTheStoreIsOpen(String name, int position, String place) throws IOException {
        try (Store store = loaded(directory)) {
            store.verify();
            flip(directory.resolve(name), position);
            assertReports(name + " is damaged at " + place, store::verify);
        }
    }

    @Test
    void verifyRereadsPagesThatWereAlreadyChecked() throws IOException {
        loaded(directory).close();
        try (Store store = Store.open(directory)) {
            Path data = directory.resolve(StoreDirectory.DATA);
            int pages = (int) store.verify().pages();
            int reported = 0;
            for (int page = 2; page < pages; page++) {
                flip(data, page * 4096 + 100);
                try {
                    store.verify();
                } catch (CorruptStoreException damage) {
                    assertTrue(damage.getMessage().contains("page " + page + " "), damage.getMessage());
                    reported++;
                }
                flip(data, page * 4096 + 100);
            }
            assertEquals(store.stats().usedBytes() / 4096 - 2, reported);
        }
    }

    @Test
    @PosixOnly
    void aFileTruncatedUnderAnOpenStoreIsReportedByVerify() throws IOException {
        // With no background work, which might find the cut first.
        Tuning tuning = TestStores.standard(new SeededBackground(1));
        try (Store store = TestStores.open(new LocalDisk(directory), Options.defaults(), tuning);
                RandomAccessFile data = new RandomAccessFile(
                        directory.resolve(StoreDirectory.DATA).toFile(), "rw")) {
            TestStores.loadTimers(store, 0, 1000);
            data.setLength(8192);
            assertReports("the file ends before it", store::verify);
            assertThrows(OutcomeUnknownException.class, store::close);
        }
    }

    @Test
    void anotherStoresLogIsRefused() throws IOException {
        Path mixed = Files.createDirectory(directory.resolve("mixed"));
        try (Store one = loaded(directory.resolve("one"));
                Store other = loaded(directory.resolve("other"))) {
            assertEquals(one.stats().logFileBytes(), other.stats().logFileBytes());
            copy(directory.resolve("one"), StoreDirectory.DATA, mixed);
            copy(directory.resolve("other"), StoreDirectory.LOG, mixed);
            copy(directory.resolve("one"), StoreDirectory.SECOND_LOG, mixed);
        }
        assertReports("this store's log", () -> Store.open(mixed));

        copy(directory.resolve("one"), StoreDirectory.DATA, mixed);
        try (Store closedCleanly = Store.open(mixed)) {
            assertEquals(1000, closedCleanly.index("timers").count(Range.all()));
        }
    }

    private static void copy(Path from, String name, Path to) throws IOException {
        Files.copy(from.resolve(name), to.resolve(name), StandardCopyOption.REPLACE_EXISTING);
    }

    private static Store loaded(Path path) {
        Store store = Store.open(path);
        TestStores.loadTimers(store, 0, 1000);
        return store;
    }

    private static void flip(Path path, int position) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(position);
            int old = file.read();
            file.seek(position);
            file.write(old ^ 1);
        }
    }

    private static void assertReports(String expected, Executable call) {
        String message = assertThrows(CorruptStoreException.class, call).getMessage();
        assertTrue(message.contains(expected), message);
    }
}
