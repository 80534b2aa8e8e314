package dev.tidemark.damage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Key;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.Loss;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.crash.Contents;
import dev.tidemark.crash.Contents.Cell;
import dev.tidemark.damage.DamageRun.Outcome;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A salvage's report and its copy, which must account for each other. */
record Salvaged(SalvageReport report, Contents copy) {
    private record Row(String index, Key key, long id) {
        boolean isIn(Loss loss) {
            return loss.index().orElse(index).equals(index) && loss.range().contains(key, id);
        }
    }

    /** Also checks that the original stays as it was, and that the copy is sound. */
    static Salvaged from(Path directory) throws IOException {
        Map<Path, ByteBuffer> before = filesIn(directory);
        SimulatedDisk target = new SimulatedDisk(0);
        SalvageReport report = TestStores.salvage(new LocalDisk(directory), target);
        assertEquals(before, filesIn(directory), "The original");
        try (Store store = target.afterPowerCut().openStore()) {
            assertEquals(report.rows(), store.verify().rows());
            return new Salvaged(report, Contents.of(store));
        }
    }

    static Map<Path, ByteBuffer> filesIn(Path directory) throws IOException {
        Map<Path, ByteBuffer> files = new HashMap<>();
        try (Stream<Path> paths = Files.list(directory)) {
            for (Path path : paths.toList()) {
                files.put(path, ByteBuffer.wrap(Files.readAllBytes(path)));
            }
        }
        return files;
    }

    /** Each row that is missing must be reported as missing, and each that should not be there as doubtful. */
    Outcome checkAgainst(Contents truth) {
        List<Row> missing = rowsOnlyIn(truth, copy);
        List<Row> old = rowsOnlyIn(copy, truth);
        missing.forEach(row -> requireReported(row, false));
        old.forEach(row -> requireReported(row, true));
        for (Loss loss : report.losses()) {
            List<Row> concerned = loss.kind() == Kind.DOUBTFUL_ROWS ? old : missing;
            long rows = concerned.stream()
                    .filter(row ->
                            report.losses().stream().filter(row::isIn).toList().equals(List.of(loss)))
                    .count();
            assertTrue(rows <= loss.rows().orElse(rows), () -> rows + " rows in " + loss);
        }
        if (report.losses().stream().noneMatch(loss -> loss.kind() == Kind.MISSING_COMMITS)) {
            assertEquals(truth.indexes().keySet(), copy.indexes().keySet());
            assertEquals(truth.watermarks(), copy.watermarks());
            assertEquals(truth.isGuarded(), copy.isGuarded());
        }
        if (!old.isEmpty()) {
            return Outcome.SALVAGED_WITH_OLD_ROWS;
        }
        if (missing.isEmpty()) {
            return Outcome.SALVAGED_WHOLE;
        }
        return report.rows() == 0 ? Outcome.NO_ROW_LEFT : Outcome.SALVAGED_IN_PART;
    }

    private void requireReported(Row row, boolean asDoubtful) {
        assertTrue(
                report.losses().stream()
                        .anyMatch(loss -> (loss.kind() == Kind.DOUBTFUL_ROWS) == asDoubtful && row.isIn(loss)),
                () -> (asDoubtful ? "Wrong: " : "Missing: ") + row + ", which is not in " + report);
    }

    private static List<Row> rowsOnlyIn(Contents one, Contents other) {
        return one.indexes().entrySet().stream()
                .flatMap(index -> {
                    Map<Key, Cell> others = other.indexes().getOrDefault(index.getKey(), Map.of());
                    return index.getValue().entrySet().stream()
                            .filter(row -> !row.getValue().equals(others.get(row.getKey())))
                            .map(row -> new Row(
                                    index.getKey(), row.getKey(), row.getValue().id()));
                })
                .toList();
    }
}
