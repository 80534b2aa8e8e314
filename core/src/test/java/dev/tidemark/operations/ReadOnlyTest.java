package dev.tidemark.operations;

import static dev.tidemark.TestStores.BUFFERED;
import static dev.tidemark.TestStores.loadTimers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.concurrency.HookedDisk;
import dev.tidemark.format.SampleStore;
import dev.tidemark.internal.engine.Engine;
import dev.tidemark.internal.engine.ReadOnlyOpening;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.space.StoreFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadOnlyTest {
    @TempDir
    Path parent;

    private static Map<String, ByteBuffer> filesIn(Path directory) throws IOException {
        Map<String, ByteBuffer> files = new TreeMap<>();
        for (String name : directory.toFile().list()) {
            files.put(name, ByteBuffer.wrap(Files.readAllBytes(directory.resolve(name))));
        }
        return files;
    }

    private static List<Row> rowsOf(Store store) {
        return store.indexNames().stream()
                .flatMap(name -> store.index(name).stream(Range.all()))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-1", "format-1-workflows/closed", "format-2", "format-2-flush"})
    void itShowsWhatOpeningWouldAndChangesNoByte(String saved) throws IOException {
        Path directory = Files.createDirectory(parent.resolve("store"));
        SampleStore.copySaved(saved, directory);
        Map<String, ByteBuffer> before = filesIn(directory);
        List<Row> rows;
        try (Store looking = Store.openReadOnly(directory)) {
            rows = rowsOf(looking);
            assertThat(looking.verify().rows())
                    .isEqualTo(rows.size())
                    .isEqualTo(looking.stats().rows());
            Stats stats = looking.stats();
            assertThat(stats.dataFileBytes() + stats.logFileBytes())
                    .isEqualTo(StoreFiles.NAMES.stream()
                            .mapToLong(name -> directory.resolve(name).toFile().length())
                            .sum());
            assertThat(stats.pagesWritten() + stats.syncs() + stats.flushes()).isZero();
            looking.backup(parent.resolve("copy"));
        }
        assertThat(filesIn(directory)).isEqualTo(before);
        for (Path each : List.of(directory, parent.resolve("copy"))) {
            try (Store store = Store.open(each)) {
                assertThat(rowsOf(store)).isEqualTo(rows);
            }
        }
    }

    @Test
    void everyWriteIsRefusedAndAPlaceWithNoStoreIsLeftAlone() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Store.openReadOnly(parent.resolve("none")))
                .withMessageContaining("no Tidemark store");
        assertThat(parent).isEmptyDirectory();
        try (Store writing = Store.open(parent);
                Store looking = Store.openReadOnly(parent)) {
            List<Runnable> writes = List.of(
                    () -> TestStores.timers(looking),
                    looking::compact,
                    () -> looking.acquire("me"),
                    () -> looking.watermark("w").reset());
            writes.forEach(write -> assertThatThrownBy(write::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("only for reading"));
            assertThat(List.of(writing.isReadOnly(), looking.isReadOnly())).containsExactly(false, true);
        }
    }

    @Test
    void aRangeThatItCoversSparesWhatTheWriterAddsLaterAndSoDoesItsBackup() {
        try (Store writing = Store.open(parent.resolve("store"))) {
            Index timers = loadTimers(writing, 0, 10);
            try (Store looking = Store.openReadOnly(parent.resolve("store"))) {
                Range covered = looking.index("timers").page(Range.all(), 10).covered();
                timers.put(Key.of(5, 5), new byte[0]);
                assertThat(timers.deleteRange(covered).deleted()).isEqualTo(9);
                looking.backup(parent.resolve("copy"));
            }
            try (Store copy = Store.open(parent.resolve("copy"))) {
                assertThat(copy.index("timers").lastId()).isGreaterThan(1L << 40);
            }
        }
    }

    /** The record is larger than one read, so its head is read twice. */
    @Test
    void aLogThatIsReusedBetweenAnyTwoReadsLooksLikeItsEndOrLikeDamage() {
        SimulatedDisk killed = new SimulatedDisk(1);
        Store writing = TestStores.open(killed, BUFFERED, TestStores.standard(new SeededBackground(1)));
        TestStores.timers(writing).put(Key.of(1, 1), new byte[90_000]);
        byte[] ones = new byte[100_000];
        Arrays.fill(ones, (byte) 1);
        Set<String> outcomes = new TreeSet<>();
        for (int reads = 0; reads < 1000 && !outcomes.contains("1 rows"); reads++) {
            SimulatedDisk copy = killed.afterKill();
            HookedDisk hooked = new HookedDisk(copy);
            AtomicInteger left = new AtomicInteger(reads);
            hooked.before("read", () -> {
                if (left.getAndDecrement() == 0) {
                    List.of("tidemark.log", "tidemark.log2")
                            .forEach(log -> copy.open(log).write(4096, ByteBuffer.wrap(ones)));
                }
            });
            try (Engine looking = ReadOnlyOpening.open(hooked.disk(), TestStores.standard(new SeededBackground(1)))) {
                outcomes.add(looking.verify().rows() + " rows");
            } catch (CorruptStoreException damage) {
                outcomes.add("damage");
            }
        }
        assertThat(outcomes).containsExactly("0 rows", "1 rows", "damage");
    }

    /** Each round rewrites every row by a flush, which would reuse the pages of the round before last. */
    private static void rewrite(Store store, int rounds) {
        for (int round = 0; round < rounds; round++) {
            loadTimers(store, 0, 20_000);
        }
    }

    @Test
    void itOutlivesFlushesARestartAndACompactionAndTheFileThenLevelsOff() {
        Store writing = Store.open(parent, BUFFERED);
        rewrite(writing, 2);
        List<Row> rows = rowsOf(writing);
        try (Store looking = Store.openReadOnly(parent)) {
            Store.openReadOnly(parent).close();
            rewrite(writing, 4);
            long bytes = writing.stats().dataFileBytes();
            rewrite(writing, 4);
            assertThat(writing.stats().dataFileBytes()).isLessThan(bytes + bytes / 8);
            writing.verify();
            writing.close();
            writing = Store.open(parent, BUFFERED);
            rewrite(writing, 4);
            writing.verify();
            assertThat(rowsOf(looking)).isEqualTo(rows);
            writing.compact();
            rewrite(writing, 3);
            assertThat(rowsOf(looking)).isEqualTo(rows);
        } finally {
            writing.close();
        }
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void besideAWriterInAnotherProcessEachOpeningIsOneWholeRecentCommit() throws IOException, InterruptedException {
        Process writer = new ProcessBuilder(
                        ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), Churn.class, parent, 100_000))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader said = writer.inputReader(UTF_8)) {
            long acknowledged = 0;
            for (int opening = 0; opening < 4; opening++) {
                for (int lines = 0; lines < 100 || said.ready(); lines++) {
                    acknowledged = Long.parseLong(said.readLine());
                }
                try (Store looking = Store.openReadOnly(parent)) {
                    assertThat(Churn.check(looking, 100_000)).isGreaterThanOrEqualTo(acknowledged);
                }
            }
        } finally {
            writer.destroyForcibly().waitFor();
        }
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aReaderInAnotherProcessHoldsPagesUntilItIsKilled() throws IOException, InterruptedException {
        try (Store writing = Store.open(parent, BUFFERED)) {
            rewrite(writing, 2);
            Process reader = new ProcessBuilder(
                            ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), Holder.class, parent))
                    .start();
            try (BufferedReader said = reader.inputReader(UTF_8)) {
                assertThat(said.readLine()).isEqualTo("20000");
                rewrite(writing, 3);
                writing.watermark("w").advance(Key.of(1));
                assertThat(writing.stats().heldBytes()).isGreaterThan(20_000 * 40);
            } finally {
                reader.destroyForcibly().waitFor();
            }
            rewrite(writing, 1);
            writing.watermark("w").advance(Key.of(2));
            assertThat(writing.stats().heldBytes()).isLessThan(100_000);
        }
    }

    @Test
    void itKeepsItsHoldWhenAWriterInItsProcessHandsOver() {
        Store writing = Store.open(parent, BUFFERED);
        rewrite(writing, 2);
        List<Row> rows = rowsOf(writing);
        try (Store looking = Store.openReadOnly(parent)) {
            writing.close();
            ChildJvm.run(List.of("-XX:TieredStopAtLevel=1"), Successor.class, parent);
            assertThat(rowsOf(looking)).isEqualTo(rows);
        }
    }

    public static final class Successor {
        private Successor() {}

        public static void main(String[] args) {
            try (Store store = Store.open(Path.of(args[0]), BUFFERED)) {
                rewrite(store, 3);
            }
        }
    }

    public static final class Holder {
        private Holder() {}

        public static void main(String[] args) throws IOException {
            try (Store looking = Store.openReadOnly(Path.of(args[0]))) {
                System.out.println(looking.stats().rows());
                System.in.readAllBytes();
            }
        }
    }

    /** Adds to random rows at full speed, and keeps their total in a watermark. It prints each total. */
    public static final class Churn {
        private Churn() {}

        public static void main(String[] args) {
            int rows = Integer.parseInt(args[1]);
            SplittableRandom random = new SplittableRandom(1);
            try (Store store = Store.open(Path.of(args[0]), BUFFERED)) {
                loadTimers(store, 0, rows);
                for (long total = 50; !System.out.checkError(); total += 50) {
                    long next = total;
                    store.write(tx -> {
                        Index timers = tx.index("timers");
                        random.ints(50, 0, rows)
                                .mapToObj(row -> Key.of(row, row))
                                .forEach(key -> timers.put(
                                        key,
                                        TestStores.valueFor(ByteBuffer.wrap(timers.get(key)
                                                                .orElseThrow()
                                                                .value())
                                                        .getLong()
                                                + 1)));
                        tx.watermark("total").advance(Key.of(next));
                    });
                    System.out.println(total);
                }
            }
        }

        /** Returns the total. */
        static long check(Store store, long rows) {
            long total = store.watermark("total").doneThrough().orElseThrow().getLong(0);
            long sum = store.index("timers").stream(Range.all())
                    .mapToLong(row -> ByteBuffer.wrap(row.value()).getLong())
                    .sum();
            assertThat(sum - rows * (rows - 1) / 2).isEqualTo(total);
            assertThat(store.verify().rows()).isEqualTo(rows);
            return total;
        }
    }
}
