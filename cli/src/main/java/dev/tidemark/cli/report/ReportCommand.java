package dev.tidemark.cli.report;

import dev.tidemark.cli.BadInputException;
import dev.tidemark.cli.Terminal;
import dev.tidemark.cli.jmh.JmhFile;
import dev.tidemark.cli.jmh.JmhResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Turns JMH results into one offline page: {@code tidemark report jmh-result.json --out report.html}. */
@Command(name = "report", description = "Makes one offline HTML page of charts and tables from any JMH result file.")
public final class ReportCommand implements Callable<Integer> {
    static final String DEFAULT_PAGE = "report.html";

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE.json", description = "What JMH wrote with -rf json.")
    private Path results;

    @Option(
            names = "--out",
            paramLabel = "FILE.html",
            description = "The page. Default: report.html beside the results.")
    private @Nullable Path out;

    @Option(
            names = "--publish",
            description = "For a checkout's results/jmh.json: write the page and the README's images beside it, and"
                    + " rewrite the figures in README.md and docs/benchmarks.md. For results/writes/jmh.json: write"
                    + " the page, and rewrite only that run's figures.")
    private boolean publish;

    /** Writes {@code report.html} beside a result file, and returns its path. */
    public static Path writeBeside(Path results) throws IOException {
        Output page = page(results, null);
        page.write();
        return page.file();
    }

    /** The verdicts of a run of the suite on scattered writes, as text. Empty if it measured none. */
    public static String writeTargetsOf(Path results) throws IOException {
        return WriteTargets.of(new SuiteResults(JmhFile.read(results)))
                .map(section -> "\n" + Markdown.section(section).stripTrailing() + "\n")
                .orElse("");
    }

    /** Removes the report beside a result file that has changed since. Any other file of that name stays. */
    public static void removeBeside(Path results) throws IOException {
        Path page = results.resolveSibling(DEFAULT_PAGE);
        if (Output.isReplaceable(page)) {
            Files.delete(page);
        }
    }

    @Override
    public Integer call() throws IOException {
        if (publish && out != null) {
            throw new BadInputException("--publish chooses its own files, so it takes no --out");
        }
        for (Output output : publish ? new Publication(results).outputs() : List.of(page(results, out))) {
            output.write();
            spec.commandLine()
                    .getOut()
                    .println("Wrote " + Terminal.escape(output.file().toString()));
        }
        return ExitCode.OK;
    }

    private static Output page(Path results, @Nullable Path out) throws IOException {
        List<JmhResult> entries = JmhFile.read(results);
        Document document = SuiteResults.holds(entries)
                ? new SuiteReport(entries, RunFile.beside(results)).document()
                : GeneralReport.of(String.valueOf(results.getFileName()), entries);
        return Output.page(out == null ? results.resolveSibling(DEFAULT_PAGE) : out, document);
    }
}
