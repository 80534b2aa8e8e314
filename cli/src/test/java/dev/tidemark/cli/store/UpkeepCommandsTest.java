package dev.tidemark.cli.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class UpkeepCommandsTest extends CommandFixture {
    @Test
    void noCommandButImportCreatesAStore() {
        for (String command : List.of("export", "page", "count")) {
            onJobs(command).refused(store().toString());
        }
        onJobs("delete", "--all").refused(store().toString());
        onJobs("drop").refused(store().toString());
        for (String command : List.of("stats", "verify", "compact", "timers", "drains", "backfills")) {
            run(command, store()).refused(store().toString());
            run(command, scratch).refused(scratch.toString());
        }
        run("backup", store(), scratch.resolve("copy")).refused(store().toString());
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void everyCommandHasHelp() {
        for (String command :
                List.of("import", "export", "page", "count", "delete", "stats", "verify", "backup", "compact")) {
            assertThat(run(command, "--help").succeeded()).contains("tidemark " + command, "STORE");
        }
        run().refused("Commands:", "compact");
        assertThat(run("--version").succeeded()).startsWith("tidemark ");
    }

    @Test
    void statsListsIndexesAndWatermarksAsPlainText() throws IOException {
        importSample();
        try (Store store = Store.open(store())) {
            store.watermark("fill\u001b[2J").advance(Key.of(7, "ada"));
        }
        assertThat(run("stats", store()).succeeded())
                .contains("rows: 5", "index jobs: 5 rows", "key " + JOBS_KEY)
                .contains("watermark fill\\u001b[2J: done through 7,ada");
    }

    @Test
    void aStoreInUseIsNamedAndLeftAlone() throws IOException {
        try (Store store = Store.open(store())) {
            importText("k\n1\n", "k:int64").failed(3, store().toString());
            assertThat(store.indexNames()).isEmpty();
        }
        run("verify", store()).succeeded();
    }

    @Test
    void verifyExitsWithOneOnDamage() throws IOException {
        importSample();
        assertThat(run("verify", store()).succeeded()).contains("5 rows");
        Path data = store().resolve("tidemark.data");
        Files.writeString(data, Files.readString(data, ISO_8859_1).replace("declined", "accepted"), ISO_8859_1);
        run("verify", store()).failed(1, "damaged");
        onJobs("export").failed(1, "damaged");
    }

    @Test
    void aBackupHasTheSameRowsAndOverwritesNothing() throws IOException {
        importSample();
        Path copy = scratch.resolve("copy");
        run("backup", store(), copy).succeeded();
        String rows = exported();
        onJobs("delete", "--all").succeeded();
        run("backup", store(), copy).refused("copy");
        assertThat(run("export", copy, "jobs").succeeded()).isEqualTo(rows);
    }

    @Test
    void compactLeavesAboutWhatAFreshLoadWould() throws IOException {
        String rows = IntStream.range(0, 20_000)
                .mapToObj(i -> i + "," + "x".repeat(200))
                .collect(joining("\n", "k,v\n", ""));
        importText(rows, "k:int64").succeeded();
        onJobs("delete", "--before=18000").succeeded();
        Path rest = Files.writeString(scratch.resolve("rest.jsonl"), exported());
        Path fresh = scratch.resolve("fresh");
        run("import", fresh, "jobs", rest, "--key=k:int64").succeeded();
        long limitBytes = sizeBytes(fresh) * 12 / 10;
        assertThat(sizeBytes(store())).isGreaterThan(limitBytes);

        run("compact", store()).succeeded();
        assertThat(sizeBytes(store())).isLessThanOrEqualTo(limitBytes);
        assertThat(rest).hasContent(exported());
    }

    @Test
    @Timeout(120)
    void longWorkReportsItsRows() throws IOException {
        try (PipedReader pipe = new PipedReader();
                Progress progress =
                        new Progress("import", new PrintWriter(new PipedWriter(pipe), true), Duration.ofMillis(5))) {
            progress.addRow();
            Stream<String> lines = new BufferedReader(pipe).lines();
            assertThat(lines.anyMatch(line -> line.startsWith("import: 1 row after ")))
                    .isTrue();
        }
    }

    private static long sizeBytes(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
