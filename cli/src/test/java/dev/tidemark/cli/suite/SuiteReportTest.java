package dev.tidemark.cli.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.measure.Results;
import dev.tidemark.gate.jmh.JmhFile;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuiteReportTest {
    @TempDir
    Path folder;

    private String figures(Results results) throws IOException {
        Path file = results.save(folder);
        return new SuiteReport(JmhFile.read(file), RunFile.beside(file)).docsFigures();
    }

    @Test
    void aTargetIsJudgedAgainstTheRivalsThatItNames() throws IOException {
        String figures = figures(new Results()
                .suite("cursor", "tidemark", "limit=50;direction=BACKWARD", 99)
                .suite("cursor", "tidemark", "limit=50;direction=FORWARD", 10)
                .suite("cursor", "lmdb", "limit=50;direction=FORWARD", 30)
                .suite("cursor", "mvstore", "limit=50;direction=FORWARD", 19)
                .suite("cursor", "floor", "limit=50;direction=FORWARD", 1)
                .suite("get", "tidemark", "", 2)
                .suite("get", "lmdb", "", 4)
                .suite("get", "chronicle", "", 1));
        assertThat(figures)
                .contains(
                        "| 1.5× as fast as LMDB | 3× (LMDB, one fork) | met |",
                        "| 2× as fast as the fastest peer | 1.9× (MVStore, one fork) | **missed** |",
                        "| Point get | 1.5× as fast as the fastest ordered peer | 2× (LMDB, one fork) | met |",
                        "2 met, 1 missed, 29 not measured");
    }

    @Test
    void writesAreJudgedAgainstBothSettingsOfLmdb() throws IOException {
        Results results = new Results()
                .suite("put", "tidemark", "", 2)
                .suite("put", "lmdb", "", 1)
                .suite("put", "lmdb_safe", "", 8);
        assertThat(figures(results))
                .contains(
                        "| faster than LMDB | 0.5× (LMDB, one fork) | **missed** |",
                        "| faster than crash-safe LMDB | 4× (Crash-safe LMDB, one fork) | met |");
        Path file = results.save(folder);
        assertThat(new SuiteReport(JmhFile.read(file), RunFile.beside(file)).summary())
                .contains("with 1 peer,");
    }

    @Test
    void scatteredWritesAreJudgedByTimeBytesStallsAndFiles() throws IOException {
        String figures = figures(new Results()
                .suite("insert", "tidemark", "", 4)
                .with("deviceBytes", "B/op", 1_600)
                .with("longestCommit", "us/op", 45_000)
                .suite("insert", "rocksdb", "", 8)
                .with("longestCommit", "us/op", 10_000)
                .suite("timer", "tidemark", "", 20)
                .with("deviceBytes", "B/op", 2_900)
                .with("longestCommit", "us/op", 210_000)
                .with("fileBytes", "B", 5e8)
                .with("compactedBytes", "B", 2e8)
                .suite("timer", "rocksdb", "", 28)
                .with("longestCommit", "us/op", 100_000)
                .suite("pageWithFastWriter", "tidemark", "", 5)
                .suite("pageWithFastWriter", "lmdb", "", 6)
                .suite("reopen", "tidemark", "", 100)
                .suite("reopen", "rocksdb", "", 50));
        assertThat(figures)
                .contains(
                        "| at most 1.5 kB | 1.6 kB | **missed** |",
                        "| at most 3 kB | 2.9 kB | met |",
                        "| 45 ms (RocksDB, 10 ms) | met |",
                        "| 210 ms (RocksDB, 100 ms) | **missed** |",
                        "| 1.5× as fast as RocksDB | 1.4× (RocksDB, one fork) | **missed** |",
                        "at full speed | faster than LMDB | 1.2× (LMDB, one fork) | met |",
                        "their compacted size | 2.5× (one fork) | **missed** |",
                        "RocksDB's time | 2× (one fork) | met |");
    }

    @Test
    void aBaselineIsComparedAtBothSizesAndIsNoPeer() throws IOException {
        String figures = figures(new Results()
                .suite("get", "tidemark", "", 1.2)
                .suite("get", "baseline", "", 1)
                .suite("insert", "tidemark", "rows=100000000", 10)
                .suite("insert", "baseline", "rows=100000000", 40));
        assertThat(figures)
                .contains(
                        "| Point get | within 1.1× of the baseline | 1.2× (one fork) | **missed** |",
                        "at 100M rows | within 1× of the baseline | 0.25× (one fork) | met |",
                        "No peer beat Tidemark");
    }

    @Test
    void limitsAreJudgedFromAboveAndNoiseIsNamed() throws IOException {
        String figures = figures(new Results()
                .suite("checkpoint", "tidemark", "", 100, 110, 120)
                .suite("checkpoint", "floor", "", 90, 100, 110)
                .suite("page", "tidemark", "limit=50", 2)
                .suite("page", "tidemark", "limit=50;rows=100000000", 5)
                .suite("load", "tidemark", "", 1)
                .with("diskPerRow", "B", 65));
        assertThat(figures)
                .containsPattern("a raw sync \\| 1.1× \\(.*\\) \\| met \\(within noise\\)")
                .contains("that at 10M | 2.5× (one fork) | **missed** |", "at most 64 B | 65 B | **missed** |");
    }

    @Test
    void aDeleteIsJudgedWithItsReclamationToo() throws IOException {
        String figures = figures(new Results()
                .suite("delete", "tidemark", "survivorsPerMillion=0", 1)
                .with("settled", "ms/op", 0.1)
                .suite("delete", "lmdb", "survivorsPerMillion=0", 1000)
                .with("settled", "ms/op", 2));
        assertThat(figures)
                .contains(
                        "sparing none | 500× as fast as the fastest peer | 1,000× (LMDB, one fork) | met |",
                        "and sync | 500× as fast as the fastest peer | 20× (LMDB, one fork) | **missed** |");
    }

    @Test
    void exponentsAreFittedToTheBytes() throws IOException {
        String figures = figures(new Results()
                .growth("watermark", 1000, 1e3)
                .growth("watermark", 1_000_000, 1e7)
                .growth("finishedList", 10, 100)
                .growth("finishedList", 100, 1e4));
        assertThat(figures).contains("| 1.33 (up to 1M) | **missed** |", "| 2.00 (up to 100) | met |");
    }

    @Test
    void everyLossIsListedAndNothingElse() throws IOException {
        String figures = figures(new Results()
                .suite("put", "tidemark", "rows=1000000", 8)
                .suite("put", "lmdb", "rows=1000000", 4)
                .suite("put", "rocksdb", "rows=1000000", 2)
                .suite("put", "sqlite", "rows=1000000", 9)
                .suite("load", "tidemark", "", 2)
                .with("diskPerRow", "B", 60)
                .suite("load", "lmdb", "", 3)
                .with("diskPerRow", "B", 50)
                .suite("load", "floor", "", 1));
        String losses = figures.substring(figures.indexOf("### Where"), figures.indexOf("### Writes"));
        assertThat(losses.lines().filter(line -> line.contains("×")))
                .containsExactly(
                        "| Random put | 1M | 8 µs | 2 µs (RocksDB) | 4× (one fork) | LMDB |",
                        "| Ordered load: disk for each row | 10M | 60 B | 50 B (LMDB) | 1.2× (one fork) |  |");
    }

    @Test
    void aSmallerRunSaysSoAndNewNamesStayText() throws IOException {
        assertThat(figures(new Results().suite("new_one", "<a|b>", "rows=2000000", 1)))
                .contains("judged at 2M", "| new\\_one | 2M | 1 µs |", "\\<a\\|b\\>");
    }
}
