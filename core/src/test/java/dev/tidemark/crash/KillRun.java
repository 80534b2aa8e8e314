package dev.tidemark.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.ScratchDirectory;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.damage.StoredImage;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.local.LocalDisk;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.OS;

/** Kills a {@link KilledWriter} again and again in one real directory, and checks what each kill leaves. */
public final class KillRun {
    private final SplittableRandom random;
    private final Path directory;
    private long acknowledged;
    private long highestId;
    private int images;

    private KillRun(long seed, Path directory) {
        this.random = new SplittableRandom(seed);
        this.directory = directory;
    }

    /** The commits that were acknowledged, and the kills that left a header with an image of deltas. */
    public record Totals(long commits, int images) {}

    public static Totals run(long seed, int kills) {
        try (ScratchDirectory scratch = ScratchDirectory.create()) {
            KillRun run = new KillRun(seed, scratch.path());
            for (int kill = 0; kill < kills; kill++) {
                run.startAndKill(run.random.nextLong() << 2 | (kill & 3));
                run.checkACopy();
            }
            return new Totals(run.acknowledged, run.images);
        } catch (IOException | InterruptedException | RuntimeException | AssertionError failure) {
            throw new AssertionError("Kill run with seed " + seed + ": " + failure, failure);
        }
    }

    private void startAndKill(long seed) throws IOException, InterruptedException {
        Process writer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-Djava.util.logging.config.file=" + System.getProperty("java.util.logging.config.file", ""),
                        "-cp",
                        System.getProperty("java.class.path"),
                        KilledWriter.class.getName(),
                        directory.toString(),
                        Long.toString(seed))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader lines = writer.inputReader(UTF_8)) {
            // The first line comes before the opening, so a kill soon after it hits creation or recovery.
            boolean hitsOpening = random.nextInt(4) == 0;
            lines.lines().limit(hitsOpening ? 1 : 2 + random.nextInt(80)).forEach(this::note);
            LockSupport.parkNanos(random.nextLong(hitsOpening ? 200_000_000 : 5_000_000));
            // SIGKILL. Unlike the method on Process, this leaves the pipe open for the last acknowledgements.
            writer.toHandle().destroyForcibly();
            lines.lines().forEach(this::note);
        } finally {
            writer.destroyForcibly();
        }
        assertEquals(OS.WINDOWS.isCurrentOs() ? 1 : 128 + 9, writer.waitFor(), "The writer's exit code");
    }

    private void note(String line) {
        String[] numberAndId = line.split(" ", 2);
        acknowledged = Math.max(acknowledged, Long.parseLong(numberAndId[0]));
        highestId = Math.max(highestId, Long.parseLong(numberAndId[1]));
    }

    /** A copy, so that the next writer has the recovery to do. */
    private void checkACopy() throws IOException {
        try (ScratchDirectory copy = ScratchDirectory.create();
                Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.path().resolve(file.getFileName()));
            }
            Disk disk = new LocalDisk(copy.path());
            if (acknowledged > 0 && StoredImage.on(disk).length() > 0) {
                images++;
            }
            try (Store store = Store.open(copy.path())) {
                check(store);
            }
        }
    }

    private void check(Store store) {
        long last = KilledWriter.numberOf(store.watermark(KilledWriter.PROGRESS).doneThrough());
        assertTrue(last >= acknowledged, "Commit " + acknowledged + " was acknowledged, and the store is at " + last);
        Index timers = TestStores.timers(store);
        Iterator<Row> rows = timers.stream(Range.all()).iterator();
        for (long commit = Math.max(0, last - KilledWriter.COMMITS_KEPT) + 1; commit <= last; commit++) {
            for (int i = 0; i < KilledWriter.rowsOf(commit); i++) {
                Row row = rows.next();
                assertEquals(Key.of(commit, i), row.key());
                assertArrayEquals(KilledWriter.valueOf(commit, i), row.value());
            }
        }
        assertFalse(rows.hasNext(), "Rows of a commit that the watermark lacks");
        Map<Key, ByteBuffer> scattered = new HashMap<>();
        for (long commit = 1; commit <= last; commit++) {
            KilledWriter.scatter(commit, (key, value) -> scattered.put(key, ByteBuffer.wrap(value)), scattered::remove);
        }
        assertEquals(
                scattered,
                store.index(KilledWriter.SCATTERED, Column.int64("slot")).stream(Range.all())
                        .collect(Collectors.toMap(Row::key, row -> ByteBuffer.wrap(row.value()))));
        store.verify();
        assertTrue(timers.put(Key.of(0, 0), new byte[0]) > highestId, "An id was handed out twice");
    }
}
