package dev.tidemark.cli.suite;

import dev.tidemark.gate.jmh.JmhFile;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.report.Output;
import dev.tidemark.gate.support.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a checkout publishes from the full run in its {@code results} folder, or from a run of the write benchmarks in
 * {@code results/writes}. Each has a block of its own in the docs, so that either can be repeated without the other.
 */
final class Publication {
    private static final String FIGURES = "figures";
    private static final String WRITES = "writes";
    private static final String BENCHMARKS_PAGE = "docs/benchmarks.md";

    private final Path results;
    private final SuiteReport report;

    Publication(Path results) throws IOException {
        this.results = results;
        List<JmhResult> entries = JmhFile.read(results);
        if (!SuiteResults.holds(entries)) {
            throw new BadInputException(results + ": --publish needs the results of tidemark bench.");
        }
        RunFile run = RunFile.beside(results);
        if (!run.exists()) {
            throw new BadInputException(results + ": --publish needs its run.json beside it, to name the machine.");
        }
        if (run.isSmoke()) {
            throw new BadInputException(results + ": is a smoke run, whose times mean nothing. Publish bench --full.");
        }
        report = new SuiteReport(entries, run);
    }

    List<Output> outputs() throws IOException {
        List<Output> outputs = new ArrayList<>(docs());
        outputs.add(Output.page(Reports.beside(results), report.document()));
        if (isWrites()) {
            return outputs;
        }
        if (report.headlineCharts().isEmpty() || report.growthCharts().isEmpty()) {
            throw new BadInputException(
                    results + ": lacks the benchmarks that the README's charts show. Publish bench --full,"
                            + " or keep a run of the write benchmarks in results/writes.");
        }
        Svg svg = new Svg();
        outputs.add(new Output(
                results.resolveSibling("headline.svg"),
                svg.draw(report.headlineCharts(), report.summary() + " Floor: a flat array and a raw sync.")));
        outputs.add(new Output(
                results.resolveSibling("checkpoint-bytes.svg"),
                svg.draw(report.growthCharts(), "Progress is saved after each parent. Every point is measured.")));
        return outputs;
    }

    /** The README and the benchmarks' page, as they should be. */
    List<Output> docs() throws IOException {
        return isWrites()
                ? List.of(filled(BENCHMARKS_PAGE, WRITES, report.writeFigures()))
                : List.of(
                        filled("README.md", FIGURES, report.readmeFigures()),
                        filled(BENCHMARKS_PAGE, FIGURES, report.docsFigures()));
    }

    private boolean isWrites() {
        return results.toAbsolutePath().resolveSibling(".").normalize().endsWith(Path.of("results", WRITES));
    }

    private Output filled(String name, String block, String figures) throws IOException {
        Path file = results.resolveSibling(isWrites() ? "../.." : "..")
                .resolve(name)
                .normalize();
        String opening = "<!-- " + block + ":start -->";
        String closing = "<!-- " + block + ":end -->";
        String text = Files.readString(file);
        int start = text.indexOf(opening);
        int end = text.indexOf(closing);
        if (start < 0 || end < start || start != text.lastIndexOf(opening) || end != text.lastIndexOf(closing)) {
            throw new BadInputException(file + ": needs " + opening + " and then " + closing + ", once each.");
        }
        String between = ("\n\n" + figures).replace("\n", text.contains("\r\n") ? "\r\n" : "\n");
        return new Output(file, text.substring(0, start) + opening + between + text.substring(end));
    }
}
