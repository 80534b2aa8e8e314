package dev.tidemark.cli.measure;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.cli.suite.Reports;
import dev.tidemark.gate.jmh.JmhFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
    @TempDir
    Path folder;

    private Element page(Results results) throws IOException {
        assertThat(Results.report(results.save(folder))).isEqualTo("0");
        return Jsoup.parse(folder.resolve("report.html"));
    }

    private static JsonNode chart(Element page, int index) throws IOException {
        return new ObjectMapper()
                .readTree(page.select("[data-chart]").get(index).attr("data-chart"));
    }

    private static Results one() {
        return new Results().add("a.B.c", "avgt", "ns/op", "", 1);
    }

    @Test
    void unitsAreReconciledAndHigherThroughputIsFaster() throws IOException {
        Element page = page(new Results()
                .add("a.B.slow", "thrpt", "ops/s", "", 500)
                .add("a.B.fast", "thrpt", "ops/ms", "", 2)
                .add("a.B.timed", "avgt", "ms/op", "", 0.9997));
        assertThat(page.select("tbody tr").eachText())
                .contains("slow 500 ops/s 1 4× one fork", "fast 2 k ops/s 1 fastest", "timed 1 ms 1");
        assertThat(chart(page, 0).path("note").asText()).isEqualTo("Higher is better");
        assertThat(page.select(".warning").text()).contains("3 of 3 results came from one fork");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aPrivateReportStaysPrivateWhenItIsReplaced() throws IOException {
        page(one());
        Path report = folder.resolve("report.html");
        Files.setPosixFilePermissions(report, PosixFilePermissions.fromString("rw-------"));
        page(one());
        assertThat(Files.getPosixFilePermissions(report)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void theChartLibraryComesWithItsNotices() throws IOException {
        assertThat(page(one()).select("footer pre").text())
                .contains("The Apache Software Foundation", "END OF TERMS AND CONDITIONS", "Mike Bostock", "Baidu");
    }

    @Test
    void aRangeTakesEachForkAsOneSample() throws IOException {
        // Each side's logarithms have a deviation of ln 2, so the margin is exp(2.776 * ln 2 * sqrt(2 / 3)) = 4.81.
        Element page = page(
                new Results().add("a.B.x", "avgt", "ns/op", "", 1, 2, 4).add("a.B.y", "avgt", "ns/op", "", 10, 20, 40));
        assertThat(page.select("tbody tr").eachText()).contains("y 23.3 ns 3 10 ns – 40 ns 10× 2.08–48.1");
    }

    @Test
    void aNumericParameterBecomesAnAxis() throws IOException {
        Results results = new Results();
        for (int size : new int[] {1000, 10, 100}) {
            results.add("a.B.sort", "avgt", "us/op", "size=" + size, size);
        }
        JsonNode chart = chart(page(results), 0);
        assertThat(chart.path("kind").asText()).isEqualTo("LOG_LINES");
        assertThat(chart.findValuesAsText("text")).containsExactly("10 µs", "100 µs", "1 ms");
    }

    @Test
    void scoresWithoutAValueAreListedButNotDrawn() throws IOException {
        Element page = page(one().add("a.B.d", "avgt", "ns/op", "", 2)
                .add("a.B.nan", "avgt", "ns/op", "", Double.NaN)
                .add("a.B.zero", "avgt", "ns/op", "", 0));
        assertThat(page.select("tbody tr").eachText()).contains("nan no value 1", "zero 0 ns 1");
        assertThat(chart(page, 0).findValuesAsText("label")).containsExactly("c", "d");
    }

    @Test
    void namesStayTextAndThePageLoadsNothing() throws IOException {
        String name = "\"'></script><img src=x>{{script}}&amp";
        Element page = page(new Results()
                .add("a." + name + "." + name, "avgt", "ns/op", "p=" + name, 1)
                .with(name, name, 1)
                .add("a." + name + "." + name, "avgt", "ns/op", "p=plain", 2));
        assertThat(page.select("img, link, [src], [href]:not([href^=#])")).isEmpty();
        assertThat(page.select("script")).hasSize(1);
        assertThat(page.select("script").first().data()).doesNotContain("<img src=x>");
        assertThat(page.select("td").eachText()).contains("p=" + name, name);
        assertThat(chart(page, 0).findValuesAsText("label")).contains("p=" + name);
    }

    @Test
    void theSuiteGetsItsChartsAndItsMachine() throws IOException {
        Results results = new Results()
                .suite("cursor", "tidemark", "limit=50", 2)
                .suite("cursor", "tidemark", "limit=50;rows=1000000", 1)
                .suite("keyset", "tidemark", "position=END", 2)
                .suite("keyset", "tidemark", "position=START", 1)
                .suite("delete", "tidemark", "survivorsPerMillion=100", 2)
                .suite("delete", "tidemark", "survivorsPerMillion=0", 1);
        Results.saveRun(folder, "smoke", "<b>Chip</b>");
        Element page = page(results);
        assertThat(chart(page, 0).findValuesAsText("label")).containsExactly("1M", "10M");
        assertThat(chart(page, 1).findValuesAsText("label")).containsExactly("start", "end");
        assertThat(chart(page, 2).findValuesAsText("label")).containsExactly("none", "0.01%");
        assertThat(page.text())
                .contains("<b>Chip</b>, 2 cores", "lmdbjava 0.9.1", "./tidemark bench --smoke", "times mean nothing");
    }

    @Test
    void suiteResultsInAnotherModeAreNotMistakenForTimes() throws IOException {
        Element page = page(new Results().add("dev.tidemark.bench.Lookups.get", "thrpt", "ops/s", "store=lmdb", 5));
        assertThat(page.select("h2").eachText()).containsExactly("Lookups (throughput)", "The run");
    }

    @Test
    void badInputLeavesAnEarlierReportAlone() throws IOException {
        page(one());
        String before = Files.readString(folder.resolve("report.html"));
        Path cut = Files.writeString(folder.resolve("cut.json"), "[{\"benchmark\"");
        assertThat(Results.report(cut)).startsWith("2").contains("truncated");
        Files.writeString(folder.resolve("run.json"), "{");
        assertThat(Results.report(new Results().suite("get", "lmdb", "", 1).save(folder)))
                .startsWith("2")
                .contains("run.json");
        assertThat(Files.readString(folder.resolve("report.html"))).isEqualTo(before);
    }

    @Test
    void onlyAnEarlierReportIsReplaced() throws IOException {
        page(one());
        assertThat(page(new Results().add("a.B.newer", "avgt", "ns/op", "", 1)).text())
                .contains("newer");
        Path input = one().save(folder);
        assertThat(Results.report(input, "--out", input)).startsWith("2").contains("not an earlier report");
        assertThat(Results.report(input, "--out", folder)).startsWith("2");
        assertThat(Results.report(input, "--out", folder.resolve("no/such.html")))
                .startsWith("2")
                .contains("folder does not exist");
        assertThat(JmhFile.read(input)).hasSize(1);
    }

    @Test
    void anOutdatedReportIsRemovedButNoOtherFile() throws IOException {
        Path input = one().save(folder);
        Path page = Reports.beside(input);
        Reports.page(input, page).write();
        Reports.removeBeside(input);
        assertThat(page).doesNotExist();
        Files.writeString(page, "mine");
        Reports.removeBeside(input);
        assertThat(page).hasContent("mine");
    }
}
