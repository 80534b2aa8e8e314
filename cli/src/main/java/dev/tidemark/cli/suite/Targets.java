package dev.tidemark.cli.suite;

import static dev.tidemark.cli.suite.Scorecard.atLeast;
import static dev.tidemark.cli.suite.Scorecard.ratio;

import dev.tidemark.cli.suite.Scorecard.Outcome;
import dev.tidemark.cli.suite.Scorecard.Rivals;
import dev.tidemark.gate.report.Measure;
import dev.tidemark.gate.report.Quantity;
import dev.tidemark.gate.report.Ratio;
import dev.tidemark.gate.report.Section;
import dev.tidemark.gate.report.Table.Cell;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/** What Tidemark sets out to reach. */
final class Targets {
    private static final Map<String, String> ANY = Map.of();
    private static final Map<String, String> FIFTY = Map.of("limit", "50");
    private static final Map<String, String> THOUSAND = Map.of("limit", "1000");
    private static final double SMALL_HEAP_BYTES = 64 << 20;
    private static final long MANY_PARENTS = 1_000_000;

    private final SuiteResults suite;
    private final Scorecard scorecard = new Scorecard();

    private Targets(SuiteResults suite) {
        this.suite = suite;
        pages();
        lookups();
        deletes();
        checkpoints();
        writes();
        footprint();
    }

    static Section of(SuiteResults suite) {
        return new Targets(suite).scorecard.section("Targets", suite);
    }

    private void pages() {
        scorecard.faster("Cursor page of 50", score("cursor", FIFTY), 1.5, Rivals.LMDB);
        scorecard.faster("Cursor page of 50", score("cursor", FIFTY), 2, Rivals.ALL);
        scorecard.faster("Cursor page of 1,000", score("cursor", THOUSAND), 2.5, Rivals.LMDB);
        scorecard.faster("Cursor page of 1,000", score("cursor", THOUSAND), 3, Rivals.ALL);
        scorecard.faster("Copied page of 50", score("page", FIFTY), 1, Rivals.ALL);
        scorecard.atMost(
                "Last page by key",
                1.2,
                "the first",
                ratio(score("keyset", Map.of("position", "END")), score("keyset", Map.of("position", "START"))));
        for (String benchmark : List.of("cursor", "page")) {
            scorecard.atMost(
                    Titles.word(benchmark) + " of 50 at 100M rows",
                    2,
                    "that at 10M",
                    ratio(fiftyAt(benchmark, 100_000_000), fiftyAt(benchmark, SuiteResults.TARGET_ROWS)));
        }
    }

    private void lookups() {
        scorecard.faster("Point get", score("get", ANY), 1.5, Rivals.ORDERED);
        Optional<Ratio> overScan = ratio(score("countByScan", ANY), score("count", ANY));
        scorecard.add("Count a tenth", "1,000× as fast as a scan", overScan.map(ratio -> atLeast(ratio, 1000, "")));
    }

    private void deletes() {
        delete("none", 0, 500);
        delete("0.01%", 100, 100);
        delete("1%", 10_000, 3);
        Map<String, String> few = Map.of("survivorsPerMillion", "100");
        scorecard.atMost(
                "First page after sparing 0.01%, median",
                2,
                "that before",
                ratio(suite.find("delete", "pageAfter", few), suite.find("delete", "pageBefore", few)));
    }

    /** Judged twice, since a store may put off most of a delete's work. */
    private void delete(String spared, int survivorsPerMillion, double factor) {
        Map<String, String> params = Map.of("survivorsPerMillion", Integer.toString(survivorsPerMillion));
        String name = "Delete a tenth, sparing " + spared;
        scorecard.faster(name, score("delete", params), factor, Rivals.ALL);
        scorecard.faster(
                name + ": " + Titles.word("settled"), suite.find("delete", "settled", params), factor, Rivals.ALL);
    }

    private void checkpoints() {
        Optional<Contest> synced = score("checkpoint", ANY);
        scorecard.faster("Synced checkpoint", synced, 1.3, Rivals.ALL);
        scorecard.atMost(
                "Synced checkpoint",
                1.2,
                "a raw sync",
                synced.flatMap(contest -> contest.lead(Stores.FLOOR::equals))
                        .flatMap(lead -> Ratio.of(lead.ours(), lead.theirs())));
        Optional<Measure> log = suite.atEverySize("watermark", "logBytesPerAdvance", ANY).stream()
                .flatMap(contest -> contest.ours().stream())
                .max(Comparator.comparingDouble(Measure::value));
        scorecard.bytes("Watermark: log for each advance", "at most 128 B", log, 128);
        exponent("watermark", "exponent 1.0 ± 0.05, up to 1M parents", 1, 0.05, MANY_PARENTS);
        exponent("finishedList", "exponent 2.0 ± 0.1", 2, 0.1, 1);
    }

    private void writes() {
        scorecard.faster("Ordered load", score("load", ANY), 1, Rivals.ALL);
        for (String benchmark : List.of("put", "putBatch", "tick")) {
            Optional<Contest> contest = score(benchmark, ANY);
            scorecard.faster(Titles.word(benchmark), contest, 1, Rivals.LMDB);
            scorecard.faster(Titles.word(benchmark), contest, 1, Rivals.SAFE_LMDB);
            contest.flatMap(found -> found.lead("rocksdb"::equals))
                    .ifPresent(lead -> scorecard.publish(
                            Titles.word(benchmark),
                            "publish the ratio to RocksDB",
                            Cell.of(
                                    lead.ratio().text(),
                                    "RocksDB, " + lead.ratio().range())));
        }
    }

    private void footprint() {
        scorecard.bytes(
                "Load and scan", "in a heap of 64 MiB (67.1 MB)", ours("loadAndScan", "heapLimit"), SMALL_HEAP_BYTES);
        scorecard.bytes(
                "Cursor: allocated for each row",
                "nothing: at most 0.01 B over a whole scan",
                ours("loadAndScan", "allocatedPerRow"),
                0.01);
        scorecard.bytes("Ordered load: disk for each row", "at most 64 B", ours("load", "diskPerRow"), 64);
    }

    private void exponent(String benchmark, String goal, double expected, double slack, long leastParents) {
        NavigableMap<Long, Measure> runs = suite.bytesByParents(benchmark);
        scorecard.add(
                Titles.word(benchmark) + ": growth of bytes",
                goal,
                suite.exponent(benchmark)
                        .filter(power -> runs.lastKey() >= leastParents)
                        .map(power -> new Outcome(
                                Cell.of(
                                        String.format(Locale.ROOT, "%.2f", power),
                                        "up to " + Quantity.count(runs.lastKey())),
                                Math.abs(power - expected) <= slack,
                                false)));
    }

    private Optional<Contest> score(String benchmark, Map<String, String> params) {
        return suite.find(benchmark, Contest.SCORE, params);
    }

    private Optional<Contest> fiftyAt(String benchmark, long size) {
        return suite.atEverySize(benchmark, Contest.SCORE, Map.of("limit", "50", "rows", Long.toString(size))).stream()
                .findFirst();
    }

    private Optional<Measure> ours(String benchmark, String metric) {
        return suite.find(benchmark, metric, ANY).flatMap(Contest::ours);
    }
}
