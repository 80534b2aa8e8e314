package dev.tidemark.concurrency;

import static dev.tidemark.TestStores.BUFFERED;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static dev.tidemark.internal.store.StoreDirectory.SECOND_LOG;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.file.Uninterruptible;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.file.os.FileSystemTypes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store to a mapping past the end of its file raises a signal, which interpreted and compiled code meet differently. */
class MappedLogTest {
    private static final int PAGE = 4096;
    private static final int CALLS_BEFORE_MAPPING = 256;

    @TempDir
    Path directory;

    @BeforeEach
    void requireMappedWrites() throws IOException {
        assumeTrue(FileSystemTypes.takesMappedWrites(FileSystemTypes.of(directory)));
    }

    @Test
    void onlyABusyBufferedStoreMapsItsLogAndOnlyUntilItCloses() throws IOException {
        try (Store store = TestStores.openPaused(directory, Options.defaults())) {
            IntStream.rangeClosed(0, CALLS_BEFORE_MAPPING).forEach(number -> commit(TestStores.timers(store), number));
            assertThat(writableMappings()).isZero();
        }
        try (Store store = TestStores.openPaused(directory, BUFFERED)) {
            IntStream.range(0, CALLS_BEFORE_MAPPING).forEach(number -> commit(TestStores.timers(store), number));
            assertThat(writableMappings()).isZero();
            commit(TestStores.timers(store), 1);
            assertThat(writableMappings()).isOne();
            store.verify();
        }
        assertThat(writableMappings()).isZero();
    }

    @Test
    void theMappingFollowsItsFileAsThatGrowsAndShrinks() throws IOException {
        try (DiskFile file = openReadyToMap(directory)) {
            for (int pages : new int[] {2, 5, 1, 3}) {
                file.setLength((long) pages * PAGE);
                assertThat(writableMappings()).isZero();
                writeAndReadBack(file, pages * PAGE - 64, pages);
                file.write((long) pages * PAGE, ByteBuffer.allocate(PAGE));
                writeAndReadBack(file, pages * PAGE - 32, -pages);
                assertThat(writableMappings()).isOne();
            }
        }
    }

    @Test
    void aWriteThatEndsAsTheOldBytesDoIsStoredToo() {
        try (DiskFile file = openReadyToMap(directory)) {
            file.setLength(PAGE);
            file.writeMapped(0, ByteBuffer.allocate(64).put(0, (byte) 7));
            byte[] found = new byte[1];
            file.read(0, found);
            assertThat(found).containsExactly(7);
        }
    }

    @Test
    void writesOfEverySizeReadBack() {
        try (DiskFile file = openReadyToMap(directory)) {
            file.setLength(3 * PAGE);
            for (int size = 8; size <= 2 * PAGE; size += 8) {
                byte[] written = new byte[size];
                new Random(size).nextBytes(written);
                file.writeMapped(PAGE - 16, ByteBuffer.wrap(written));
                byte[] found = new byte[size];
                file.read(PAGE - 16, found);
                assertThat(found).isEqualTo(written);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"})
    void aWriteBeyondACutThrowsAtOnceAndLeavesNoErrorForLater(String compiler) {
        assertThat(ChildJvm.run(List.of(compiler, "-Xbatch"), Cutter.class, directory))
                .isEqualTo(Cutter.ROUNDS + " refused");
    }

    @ParameterizedTest
    @ValueSource(strings = {"truncated", "removed", "replaced"})
    void losingTheLogStopsWritesAndLosesNoCommit(String how) {
        assertThat(ChildJvm.run(List.of(), Loser.class, directory, how)).endsWith("every commit is there");
    }

    @Test
    void aKilledProcessLeavesEveryCommit() {
        ChildJvm.run(List.of(), Halter.class, directory);
        try (Store store = Store.open(directory)) {
            assertThat(store.verify().rows()).isEqualTo(Halter.COMMITS);
        }
    }

    private static DiskFile openReadyToMap(Path directory) {
        DiskFile file = new LocalDisk(directory).open(LOG);
        IntStream.range(0, CALLS_BEFORE_MAPPING).forEach(call -> file.writeMapped(0, stamped(0)));
        return file;
    }

    private long writableMappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(" rw-s ") && line.contains(directory.toString()))
                .count();
    }

    private static void writeAndReadBack(DiskFile file, int position, long stamp) {
        ByteBuffer written = stamped(stamp);
        file.writeMapped(position, written);
        byte[] found = new byte[written.capacity()];
        file.read(position, found);
        assertThat(ByteBuffer.wrap(found)).isEqualTo(stamped(stamp));
    }

    private static ByteBuffer stamped(long stamp) {
        return ByteBuffer.allocate(64).putLong(0, stamp).putLong(56, stamp);
    }

    private static void commit(Index timers, long number) {
        timers.put(Key.of(number, number), TestStores.valueFor(number));
    }

    private static void cut(Path path, long length) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(length);
        }
    }

    /** Goes on until the path that meets the fault is compiled too. The cut spares the earlier writes, so only the fault shows it. */
    public static final class Cutter {
        static final int ROUNDS = 100;
        private static volatile int rows = 1;

        private Cutter() {}

        public static void main(String[] args) throws IOException {
            Path directory = Path.of(args[0]);
            int refused = 0;
            long stamp = 0;
            for (int round = 0; round < ROUNDS; round++) {
                try (DiskFile file = openReadyToMap(directory)) {
                    file.setLength(2 * PAGE);
                    for (int write = 0; write < 300; write++) {
                        file.writeMapped(0, stamped(++stamp));
                    }
                    cut(directory.resolve(LOG), PAGE);
                    try {
                        file.writeMapped(round % 2 == 0 ? PAGE : PAGE - 32, stamped(++stamp));
                    } catch (LostFileException lost) {
                        refused++;
                    }
                    // An error that was held back would strike here.
                    rows = new byte[rows][0].length;
                }
            }
            System.out.println(refused + " refused");
        }
    }

    public static final class Loser {
        private static final int COMMITS = CALLS_BEFORE_MAPPING + 100;

        private Loser() {}

        public static void main(String[] args) throws IOException {
            Path directory = Path.of(args[0]);
            String how = args[1];
            try (Store store = TestStores.openPaused(directory, BUFFERED)) {
                Index timers = TestStores.timers(store);
                for (int number = 0; number < COMMITS; number++) {
                    commit(timers, number);
                }
                for (Path log : List.of(directory.resolve(LOG), directory.resolve(SECOND_LOG))) {
                    switch (how) {
                        case "truncated" -> cut(log, 0);
                        case "removed" -> Files.delete(log);
                        default -> Files.move(Files.copy(log, directory.resolve(".copy")), log, REPLACE_EXISTING);
                    }
                }
                if (!how.equals("truncated")) {
                    // Paths are checked by the first write that comes 200 ms after the last check.
                    Uninterruptible.sleep(250_000_000);
                }
                assertThatThrownBy(() -> commit(timers, COMMITS))
                        .isInstanceOf(OutcomeUnknownException.class)
                        .hasMessageContaining(how);
            }
            try (Store store = Store.open(directory)) {
                assertThat(store.verify().rows()).isEqualTo(COMMITS + 1);
            }
            System.out.println("every commit is there");
        }
    }

    public static final class Halter {
        static final int COMMITS = 5000;

        private Halter() {}

        public static void main(String[] args) {
            Index timers = TestStores.timers(Store.open(Path.of(args[0]), BUFFERED));
            for (int number = 0; number < COMMITS; number++) {
                commit(timers, number);
            }
            Runtime.getRuntime().halt(0);
        }
    }
}
