package dev.tidemark.cli.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Durability;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands, each in a process of its own, beside a writer at full speed. Its name keeps it out of an ordinary build.
 * Commit n writes n to row 0 and to the rows that follow from n, so any copy tells which commit it must equal.
 */
class ReadersSoak {
    private static final int ROWS = Integer.getInteger("soak.rows", 10_000_000);
    private static final int KILLS = Integer.getInteger("soak.kills", 100);
    private static final Pattern EXPORTED = Pattern.compile("\\D*(\\d+)\\D+(\\d+)\\D*");

    @TempDir
    Path scratch;

    private volatile boolean isStopped;
    private volatile int acknowledged;

    @Test
    void killedReadersLeaveTheFilesLevelAndEachCopyIsOneWholeRecentCommit() throws Exception {
        Path directory = scratch.resolve("store");
        try (Store store = Store.open(directory, Options.defaults().withDurability(Durability.BUFFERED))) {
            store.write(tx -> {
                Index rows = tx.index("rows", Column.int64("row"));
                IntStream.range(0, ROWS).forEach(row -> rows.put(Key.of(row), valueOf(0)));
            });
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> churn(store));
            int before;
            try {
                killReaders(store, directory);
                before = acknowledged;
                assertThat(start("export", directory, "rows").waitFor()).isZero();
                assertThat(start("backup", directory, scratch.resolve("backup")).waitFor())
                        .isZero();
            } finally {
                isStopped = true;
                writer.join();
            }
            try (Stream<String> lines = Files.lines(scratch.resolve("export.out"))) {
                assertIsACommit("export", lines.map(ReadersSoak::parse).iterator(), before);
            }
            try (Store backup = Store.open(scratch.resolve("backup"))) {
                assertIsACommit(
                        "backup",
                        backup.index("rows").stream(Range.all())
                                .map(row -> new Entry(
                                        row.key().getLong(0), Integer.parseInt(new String(row.value(), US_ASCII))))
                                .iterator(),
                        before);
            }
            assertNothingIsHeld(store);
            store.verify();
        }
    }

    /** A commit of over a mebibyte is a flush, after which only a reader could be holding pages. */
    private static void assertNothingIsHeld(Store store) {
        store.index("rows").put(Key.of(-1), new byte[2 << 20]);
        store.watermark("swept").advance(Key.of(1));
        System.out.printf(
                "At the end, %,d bytes are held and %,d used%n",
                store.stats().heldBytes(), store.stats().usedBytes());
        assertThat(store.stats().heldBytes()).isLessThan(store.stats().usedBytes() / 20);
    }

    private void churn(Store store) {
        while (!isStopped) {
            int commit = acknowledged + 1;
            byte[] value = valueOf(commit);
            store.write(tx -> {
                Index rows = tx.index("rows");
                rowsOf(commit).forEach(row -> rows.put(Key.of(row), value));
            });
            acknowledged = commit;
        }
    }

    private static IntStream rowsOf(int commit) {
        return IntStream.concat(IntStream.of(0), new SplittableRandom(commit).ints(100, 1, ROWS));
    }

    private static byte[] valueOf(int commit) {
        return String.format("%032d", commit).getBytes(US_ASCII);
    }

    /** A reader holds a commit from when it starts to open the store. One in ten is left until it has written rows. */
    private void killReaders(Store store, Path directory) throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        List<Stats> after = new ArrayList<>();
        for (int kill = 0; kill < KILLS; kill++) {
            Process reader = start("export", directory, "rows");
            try {
                while (kill % 10 == 0 && reader.isAlive() && Files.size(scratch.resolve("export.out")) == 0) {
                    Thread.sleep(5);
                }
                assertThat(reader.waitFor(500 + random.nextInt(1000), TimeUnit.MILLISECONDS))
                        .as("The reader ended before its kill: %s", Files.readString(scratch.resolve("export.err")))
                        .isFalse();
            } finally {
                reader.destroyForcibly().waitFor();
            }
            after.add(store.stats());
        }
        List<LongSummaryStatistics> quarters = IntStream.range(0, 4)
                .mapToObj(i -> after.subList(i * KILLS / 4, (i + 1) * KILLS / 4).stream()
                        .mapToLong(stats -> stats.dataFileBytes() + stats.logFileBytes())
                        .summaryStatistics())
                .toList();
        System.out.printf(
                "Most MB of files in each quarter of %d kills: %s, over %,d commits%n",
                KILLS,
                quarters.stream().map(bytes -> bytes.getMax() / 1_000_000).toList(),
                acknowledged);
        assertThat(quarters.get(3).getMax()).isLessThan(quarters.get(1).getMax() * 11 / 10);
    }

    private Process start(Object... words) throws IOException {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName());
        return new ProcessBuilder(Stream.concat(java, Stream.of(words).map(Object::toString))
                        .toList())
                .redirectOutput(scratch.resolve(words[0] + ".out").toFile())
                .redirectError(scratch.resolve(words[0] + ".err").toFile())
                .start();
    }

    private record Entry(long row, int commit) {}

    private static Entry parse(String line) {
        Matcher numbers = EXPORTED.matcher(line);
        if (!numbers.matches()) {
            throw new AssertionError("The export has the line " + line);
        }
        return new Entry(Long.parseLong(numbers.group(1)), Integer.parseInt(numbers.group(2)));
    }

    private void assertIsACommit(String what, Iterator<Entry> copy, int earliest) {
        int last = copy.next().commit;
        assertThat(last).isBetween(earliest, acknowledged - 1);
        int[] expected = new int[ROWS];
        IntStream.rangeClosed(1, last).forEach(commit -> rowsOf(commit).forEach(row -> expected[row] = commit));
        for (int row = 1; row < ROWS; row++) {
            Entry found = copy.next();
            if (!found.equals(new Entry(row, expected[row]))) {
                throw new AssertionError("The " + what + " of commit " + last + " has " + found + " for row " + row);
            }
        }
        assertThat(copy).isExhausted();
        System.out.printf("The %s equals commit %,d of %,d in all %,d rows%n", what, last, acknowledged, ROWS);
    }
}
