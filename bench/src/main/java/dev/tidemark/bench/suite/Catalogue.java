package dev.tidemark.bench.suite;

import static dev.tidemark.bench.stores.Direction.BACKWARD;
import static dev.tidemark.bench.stores.Direction.FORWARD;
import static dev.tidemark.bench.stores.StoreKind.BASELINE;
import static dev.tidemark.bench.stores.StoreKind.CHRONICLE;
import static dev.tidemark.bench.stores.StoreKind.FLOOR;
import static dev.tidemark.bench.stores.StoreKind.LMDB;
import static dev.tidemark.bench.stores.StoreKind.LMDB_SAFE;
import static dev.tidemark.bench.stores.StoreKind.MAPDB;
import static dev.tidemark.bench.stores.StoreKind.MVSTORE;
import static dev.tidemark.bench.stores.StoreKind.ROCKSDB;
import static dev.tidemark.bench.stores.StoreKind.SQLITE;
import static dev.tidemark.bench.stores.StoreKind.TIDEMARK;
import static dev.tidemark.bench.suite.Step.Sizes.EVERY;
import static dev.tidemark.bench.suite.Step.Sizes.EVERY_AND_HUGE;
import static dev.tidemark.bench.suite.Step.Sizes.HUGE;
import static dev.tidemark.bench.suite.Step.Sizes.LARGEST;
import static dev.tidemark.bench.suite.Step.Sizes.NONE;
import static dev.tidemark.bench.suite.Step.Sizes.SMALLEST;

import dev.tidemark.bench.Depth.Position;
import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.bench.queues.DueQueue;
import dev.tidemark.bench.records.RecordStore;
import dev.tidemark.bench.stores.StoreKind;
import java.util.List;
import java.util.stream.Stream;

/**
 * Everything that the suite runs, in order. Machine time is scarce, so repeated forks go to the figures behind a target
 * and to the rivals nearest them.
 */
final class Catalogue {
    /** The safe LMDB differs from the other only in unsynced writes. */
    private static final List<StoreKind> ALL = Stream.of(StoreKind.values())
            .filter(store -> store != LMDB_SAFE && store != BASELINE)
            .toList();

    private static final List<StoreKind> STORES =
            ALL.stream().filter(StoreKind::isMutable).toList();
    private static final List<StoreKind> ORDERED_STORES =
            STORES.stream().filter(StoreKind::isOrdered).toList();
    private static final int MANY = 3;

    private Catalogue() {}

    static List<Step> steps() {
        return Stream.of(loads(), pages(), lookups(), checkpoints(), deletes(), writes())
                .flatMap(List::stream)
                .map(Step::besideBaseline)
                .toList();
    }

    /** Only what the targets for scattered writes compare. A long window is one fork; the short figures get several. */
    static List<Step> writeTargets() {
        Stream<Step> writes = Stream.of(
                window("insert").forks(1, TIDEMARK, ROCKSDB),
                window("insertBatch").forks(1, TIDEMARK, ROCKSDB),
                timer(),
                window("pageWithFastWriter").forks(1, TIDEMARK, LMDB),
                new Step("reopen", LARGEST).forks(MANY, TIDEMARK, ROCKSDB));
        Stream<Step> reads = Stream.of(
                        new Step("cursor", LARGEST).with("limit", 50).with("direction", FORWARD),
                        new Step("page", LARGEST).with("limit", 50).with("direction", FORWARD),
                        new Step("get", LARGEST),
                        new Step("count", LARGEST),
                        new Step("delete", LARGEST).with("survivorsPerMillion", 100))
                .map(step -> step.forks(MANY, TIDEMARK, BASELINE));
        return Stream.of(writes, reads, Stream.of(huge("insert").besideBaseline()))
                .flatMap(steps -> steps)
                .toList();
    }

    /** These come first, since they leave the data sets behind. */
    private static List<Step> loads() {
        return List.of(
                new Step("load", EVERY_AND_HUGE)
                        .needs(null)
                        .with("commitRows", 100_000)
                        .on(ALL)
                        .forks(MANY + 2, TIDEMARK, MAPDB)
                        .forks(MANY, LMDB, MVSTORE)
                        .quick(),
                new Step("ycsbLoad", LARGEST).needs(null).on(RecordStore.STORES),
                new Step("ycsb", LARGEST)
                        .needs(DataSet.Shape.RECORDS)
                        .on(RecordStore.STORES)
                        .with("workload", "A"),
                new Step("loadLarge", LARGEST)
                        .needs(null)
                        .on(RecordStore.STORES)
                        .with("valueBytes", 2100),
                new Step("firstDelete", LARGEST).on(STORES),
                new Step("loadAndScan", LARGEST).needs(null).forks(1, TIDEMARK).quick());
    }

    private static List<Step> pages() {
        return List.of(
                forward("cursor", 50).forks(MANY + 2, TIDEMARK, LMDB, MVSTORE).quick(),
                forward("cursor", 1000).forks(MANY + 2, TIDEMARK, LMDB, MVSTORE).quick(),
                forward("page", 50).forks(MANY, TIDEMARK, LMDB, MVSTORE).quick(),
                forward("page", 1000),
                percentiles("cursor"),
                percentiles("page"),
                depths("keyset", EVERY_AND_HUGE)
                        .forks(MANY, TIDEMARK)
                        .forks(1, LMDB)
                        .quick(),
                depths("offset", EVERY).forks(1, TIDEMARK, SQLITE).quick(TIDEMARK),
                new Step("textPage", SMALLEST)
                        .needs(DataSet.Shape.SESSIONS)
                        .on(ORDERED_STORES)
                        .with("limit", 50, 1000),
                new Step("pageWithWriter", LARGEST).on(ORDERED_STORES),
                window("pageWithFastWriter").forks(1, TIDEMARK, LMDB));
    }

    private static Step forward(String benchmark, int limit) {
        return new Step(benchmark, EVERY_AND_HUGE)
                .ranged()
                .on(ALL)
                .with("limit", limit)
                .with("direction", FORWARD);
    }

    private static Step percentiles(String benchmark) {
        return new Step(benchmark, LARGEST)
                .sampled()
                .on(ORDERED_STORES)
                .with("limit", 50, 1000)
                .with("direction", FORWARD, BACKWARD);
    }

    private static Step depths(String benchmark, Step.Sizes sizes) {
        return new Step(benchmark, sizes).with("position", (Object[]) Position.values());
    }

    private static List<Step> lookups() {
        return List.of(
                new Step("get", EVERY_AND_HUGE).on(ALL).forks(MANY + 2, TIDEMARK, LMDB),
                new Step("count", EVERY).ranged().on(STORES).forks(MANY, TIDEMARK),
                new Step("countByScan", LARGEST).forks(MANY, TIDEMARK));
    }

    private static List<Step> checkpoints() {
        return List.of(
                new Step("watermark", NONE)
                        .withoutStoreParam()
                        .with("parents", 1_000, 10_000, 100_000, 1_000_000)
                        .quick(),
                new Step("finishedList", NONE)
                        .withoutStoreParam()
                        .with("parents", 1_000, 3_000, 10_000, 30_000)
                        .quick(),
                new Step("checkpoint", NONE).on(ALL).forks(MANY + 1, TIDEMARK, FLOOR, ROCKSDB, SQLITE, CHRONICLE));
    }

    private static List<Step> deletes() {
        return List.of(delete(EVERY, 100).quick(), delete(LARGEST, 0), delete(LARGEST, 10_000));
    }

    private static Step delete(Step.Sizes sizes, int survivorsPerMillion) {
        return new Step("delete", sizes)
                .on(STORES)
                .forks(MANY, TIDEMARK, LMDB)
                .with("survivorsPerMillion", survivorsPerMillion);
    }

    private static List<Step> writes() {
        return List.of(
                write("put"),
                write("putBatch"),
                write("tick").ranged(),
                insert("insert"),
                insert("insertBatch"),
                timer().forks(2, TIDEMARK, ROCKSDB),
                new Step("reopen", LARGEST).on(STORES),
                huge("insert"),
                huge("insertBatch"));
    }

    private static Step window(String benchmark) {
        return new Step(benchmark, LARGEST).windowed();
    }

    private static Step write(String benchmark) {
        return window(benchmark).on(STORES).forks(1, LMDB_SAFE).forks(2, TIDEMARK, LMDB, ROCKSDB);
    }

    private static Step insert(String benchmark) {
        return window(benchmark).forks(1, LMDB).forks(2, TIDEMARK, ROCKSDB);
    }

    private static Step timer() {
        return window("timer").needs(DataSet.Shape.QUEUE).on(DueQueue.STORES);
    }

    private static Step huge(String benchmark) {
        return new Step(benchmark, HUGE).windowed().forks(1, TIDEMARK);
    }
}
