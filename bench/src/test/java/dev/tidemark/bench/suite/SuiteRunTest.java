package dev.tidemark.bench.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.bench.stores.StoreKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuiteRunTest {
    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    @TempDir
    Path out;

    private int smoke(long rows, List<String> stores, String benchmark) throws Exception {
        Request request = new Request(
                Profile.SMOKE, stores, List.of(rows), List.of(benchmark), 0, 0, "", false, out.toString(), "bench");
        return SuiteRun.run(request, new PrintStream(progress, true, UTF_8));
    }

    private JsonNode read(String name) throws IOException {
        return new ObjectMapper().readTree(out.resolve(name).toFile());
    }

    @Test
    void resultsHoldTheirFiguresAndNoPathOfThisMachine() throws Exception {
        assertThat(smoke(10_000, List.of("floor"), "load")).isZero();

        assertThat(read("jmh.json").at("/0/secondaryMetrics/diskPerRow/score").asDouble())
                .isEqualTo(48);
        assertThat(read("run.json").get("complete").asBoolean()).isTrue();
        assertThat(read("run.json").at("/versions/lmdb").asText()).matches("lmdbjava [0-9.]+");
        assertThat(Files.readString(out.resolve("jmh.json")) + Files.readString(out.resolve("run.json")))
                .doesNotContain(System.getProperty("java.home"), out.toString(), "tidemark-scratch");
    }

    @Test
    void aWindowOfWritesRecordsItsTailAndItsFiles() throws Exception {
        assertThat(smoke(10_000, List.of("tidemark"), "timer")).isZero();

        JsonNode figures = read("jmh.json").at("/0/secondaryMetrics");
        assertThat(figures.fieldNames()).toIterable().contains("commitTail", "longestCommit", "fileBytes");
        // 2,000 timers, each with 32 bytes of payload and a random identity in two indexes.
        assertThat(figures.at("/compactedBytes/score").asDouble()).isGreaterThan(2_000 * 64);
    }

    @Test
    void aFailureIsLoudAndCostsNoOtherResult() throws Exception {
        Files.createDirectories(new DataSet(StoreKind.LMDB, DataSet.Shape.TIMERS, 11_000).folder());

        assertThat(smoke(11_000, List.of("lmdb", "floor"), "get")).isEqualTo(1);

        assertThat(progress.toString(UTF_8)).contains("FAILED: get rows=11000 store=lmdb", "NoSuchElementException");
        assertThat(read("jmh.json").findValuesAsText("store")).containsExactly("floor");
        assertThat(read("run.json").get("complete").asBoolean()).isFalse();
        assertThat(read("run.json").get("failures")).hasSize(1);
    }
}
