package dev.tidemark.cli.suite;

import static java.util.stream.Collectors.joining;

import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.report.Chart;
import dev.tidemark.gate.report.Document;
import dev.tidemark.gate.report.JmhSettings;
import dev.tidemark.gate.report.Markdown;
import dev.tidemark.gate.report.Quantity;
import dev.tidemark.gate.report.Ratio;
import dev.tidemark.gate.report.Section;
import dev.tidemark.gate.report.Table;
import dev.tidemark.gate.support.Terminal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The report of Tidemark's own suite, as a page and as the figures in the README and the docs. */
final class SuiteReport {
    private static final String FLOOR = "The floor is not a store, but a flat mapped array and a raw sync.";

    private final List<JmhResult> results;
    private final SuiteResults suite;
    private final RunFile run;
    private final SuiteTables tables;
    private final SuiteCharts charts;

    SuiteReport(List<JmhResult> results, RunFile run) {
        this.results = results;
        this.run = run;
        suite = new SuiteResults(results);
        tables = new SuiteTables(suite);
        charts = new SuiteCharts(suite);
    }

    Document document() {
        List<Section> sections = new ArrayList<>();
        sections.add(new Section(
                "Headline",
                "Whiskers reach from the lowest fork to the highest. " + FLOOR,
                headlineCharts(),
                List.of(SuiteTables.headline(headline()))));
        sections.addAll(targets());
        sections.add(new Section(
                "Ratios",
                "Each store's time divided by Tidemark's, so above 1 Tidemark is faster. " + Ratio.METHOD,
                tables.ratios()));
        sections.addAll(topics());
        sections.add(losses());
        sections.add(setting());
        return new Document(
                "Tidemark benchmarks",
                summary(),
                run.warnings(),
                sections.stream().filter(Section::hasContent).toList());
    }

    String readmeFigures() {
        return warnings()
                + Markdown.table(SuiteTables.headline(headline()))
                + Markdown.paragraph(summary() + " Ranges are 95% intervals across forks.");
    }

    String docsFigures() {
        return figures(targets());
    }

    /** For a run of the write benchmarks alone, which most of the other targets know nothing of. */
    String writeFigures() {
        return figures(WriteTargets.of(suite).stream().toList());
    }

    private String figures(List<Section> targets) {
        List<Section> sections = new ArrayList<>(List.of(setting()));
        sections.addAll(targets);
        sections.add(losses());
        topics().stream().filter(Section::hasContent).forEach(sections::add);
        return warnings()
                + Markdown.paragraph(
                        Ratio.METHOD + " Bold marks the best store in a row, and a ratio that Tidemark loses. " + FLOOR)
                + sections.stream().map(Markdown::section).collect(joining());
    }

    List<Chart> headlineCharts() {
        return headline().stream()
                .flatMap(contest -> SuiteCharts.ranking(contest).stream())
                .toList();
    }

    List<Chart> growthCharts() {
        return charts.growth().stream().toList();
    }

    String summary() {
        long peers = suite.stores().stream()
                .filter(store -> Stores.isPeer(store) && !store.equals(Stores.SAFE_LMDB))
                .count();
        return "One JMH run with " + Terminal.count(peers, "peer")
                + (suite.rows() == 0 ? "" : ", at " + Quantity.count(suite.rows()) + " rows")
                + (run.machine().isEmpty() ? "" : ", on " + run.machine())
                + ".";
    }

    private List<Contest> headline() {
        Map<String, String> fewSurvivors = Map.of("survivorsPerMillion", "100");
        return Stream.of(
                        suite.find("cursor", Contest.SCORE, Map.of("limit", "50")),
                        suite.find("checkpoint", Contest.SCORE, Map.of()),
                        suite.find("delete", Contest.SCORE, fewSurvivors),
                        suite.find("delete", "settled", fewSurvivors))
                .flatMap(Optional::stream)
                .toList();
    }

    private List<Section> targets() {
        return Stream.concat(Stream.of(Targets.of(suite)), WriteTargets.of(suite).stream())
                .toList();
    }

    private List<Section> topics() {
        return Arrays.stream(Topic.values())
                .map(topic -> new Section(topic.title, topic.note, charts.of(topic), List.of(tables.figures(topic))))
                .toList();
    }

    private Section losses() {
        Table losses = tables.losses();
        String note = losses.rows().isEmpty()
                ? "No peer beat Tidemark in this run."
                : "Every figure, at any size, in which a peer is faster or smaller.";
        return new Section("Where Tidemark loses", note, losses);
    }

    private Section setting() {
        return run.exists()
                ? new Section("The run", "", Table.facts(run.facts()))
                : new Section(
                        "The run",
                        "No run.json lies beside the results, so the machine and the command are unknown.",
                        Table.facts(JmhSettings.of(results)));
    }

    private String warnings() {
        return run.warnings().stream().map(Markdown::paragraph).collect(joining());
    }
}
