package dev.tidemark.cli.suite;

import static dev.tidemark.cli.suite.Scorecard.ratio;

import dev.tidemark.cli.suite.Scorecard.Outcome;
import dev.tidemark.cli.suite.Scorecard.Rivals;
import dev.tidemark.gate.report.Quantity;
import dev.tidemark.gate.report.Ratio;
import dev.tidemark.gate.report.Section;
import dev.tidemark.gate.report.Table.Cell;
import java.util.Map;
import java.util.Optional;

/** What scattered writes set out to reach, and what they must not cost the reads. */
final class WriteTargets {
    private static final Map<String, String> ANY = Map.of();
    private static final Map<String, String> FIFTY = Map.of("limit", "50");
    private static final double SHORT_COMMIT_NANOS = 50e6;
    private static final long HUGE_ROWS = 100_000_000;

    private final SuiteResults suite;
    private final Scorecard scorecard = new Scorecard();

    private WriteTargets(SuiteResults suite) {
        this.suite = suite;
        write("insert", 1, 1_500);
        write("insertBatch", 1, 1_500);
        write("timer", 1.5, 3_000);
        scorecard.faster(
                Titles.word("pageWithFastWriter"), figure("pageWithFastWriter", Contest.SCORE), 1, Rivals.LMDB);
        scorecard.atMost(
                "Files under steady churn",
                2,
                "their compacted size",
                ratio(figure("timer", "fileBytes"), figure("timer", "compactedBytes")));
        scorecard.atMost(
                Titles.word("reopen"), 3, "RocksDB's time", over(figure("reopen", Contest.SCORE), Rivals.ROCKSDB));
        quiet("Cursor page of 50", "cursor", FIFTY);
        quiet("Copied page of 50", "page", FIFTY);
        quiet(Titles.word("get"), "get", ANY);
        quiet(Titles.word("count"), "count", ANY);
        quiet("Delete a tenth, sparing 0.01%", "delete", Map.of("survivorsPerMillion", "100"));
        Optional<Contest> huge =
                suite.atEverySize("insert", Contest.SCORE, Map.of("rows", Long.toString(HUGE_ROWS))).stream()
                        .findFirst();
        scorecard.atMost("Scattered insert at 100M rows", 1, "the baseline", over(huge, Rivals.BASELINE));
    }

    /** Empty for a run that has neither scattered writes nor a baseline. */
    static Optional<Section> of(SuiteResults suite) {
        boolean measured = suite.stores().contains(Stores.BASELINE)
                || suite.contests().stream().anyMatch(contest -> Topic.of(contest.key()) == Topic.SCATTERED);
        return measured
                ? Optional.of(new WriteTargets(suite).scorecard.section("Targets for scattered writes", suite))
                : Optional.empty();
    }

    private void write(String benchmark, double factor, double deviceBytes) {
        String name = Titles.word(benchmark);
        scorecard.faster(name, figure(benchmark, Contest.SCORE), factor, Rivals.ROCKSDB);
        scorecard.bytes(
                name + ": " + Titles.word("deviceBytes"),
                "at most " + Quantity.BYTES.format(deviceBytes),
                figure(benchmark, "deviceBytes").flatMap(Contest::ours),
                deviceBytes);
        scorecard.add(
                name + ": " + Titles.word("longestCommit"),
                "at most twice RocksDB's, or 50 ms",
                figure(benchmark, "longestCommit")
                        .flatMap(contest -> contest.lead(Rivals.ROCKSDB.stores()))
                        .map(lead -> new Outcome(
                                Cell.of(
                                        lead.ours().text(),
                                        "RocksDB, " + lead.theirs().text()),
                                lead.ours().value()
                                        <= Math.max(2 * lead.theirs().value(), SHORT_COMMIT_NANOS),
                                false)));
    }

    private void quiet(String name, String benchmark, Map<String, String> params) {
        scorecard.atMost(
                name, 1.1, "the baseline", over(suite.find(benchmark, Contest.SCORE, params), Rivals.BASELINE));
    }

    private Optional<Contest> figure(String benchmark, String metric) {
        return suite.find(benchmark, metric, ANY);
    }

    /** Tidemark's figure divided by a rival's. */
    private static Optional<Ratio> over(Optional<Contest> contest, Rivals rival) {
        return contest.flatMap(found -> found.lead(rival.stores()))
                .flatMap(lead -> Ratio.of(lead.ours(), lead.theirs()));
    }
}
