package dev.tidemark.bench.suite;

import static dev.tidemark.bench.stores.StoreKind.BASELINE;
import static dev.tidemark.bench.stores.StoreKind.CHRONICLE;
import static dev.tidemark.bench.stores.StoreKind.LMDB;
import static dev.tidemark.bench.stores.StoreKind.MAPDB;
import static dev.tidemark.bench.stores.StoreKind.TIDEMARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tidemark.bench.stores.StoreKind;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.VerboseMode;

class PlanTest {
    private static List<Cell> plan(Profile profile) {
        return Plan.forks(new Request(profile, List.of(), List.of(), List.of(), 0, 0, "", false, "", ""));
    }

    private static List<Cell> select(List<String> stores, List<Long> rows, List<String> benchmarks, int forks) {
        return Plan.forks(new Request(Profile.QUICK, stores, rows, benchmarks, forks, 0, "", false, "", ""));
    }

    @Test
    void theSmokeRunReachesEveryBenchmarkInTheJar() {
        List<String> compiled = BenchmarkList.defaultList()
                .getAll(OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT), List.of())
                .stream()
                .map(entry -> entry.getUsername().replaceAll(".*\\.", ""))
                .toList();
        assertThat(plan(Profile.SMOKE).stream().filter(cell -> cell.store() == TIDEMARK))
                .extracting(cell -> cell.step().benchmark)
                .containsExactlyInAnyOrderElementsOf(compiled);
    }

    @Test
    void theQuickProfileComparesFourStoresAtTwoMillionRows() {
        List<Cell> quick = plan(Profile.QUICK);
        assertThat(quick).extracting(Cell::store).containsOnly(TIDEMARK, LMDB, MAPDB, CHRONICLE);
        assertThat(quick).extracting(Cell::rows).containsOnly(0L, 2_000_000L);
    }

    @Test
    void theFullProfileRunsEveryStoreAtTwoSizesAndOnlyTidemarkAtTheThird() {
        List<Cell> full = plan(Profile.FULL);
        for (long rows : List.of(1_000_000L, 10_000_000L)) {
            assertThat(full.stream().filter(cell -> cell.rows() == rows))
                    .extracting(Cell::store)
                    .containsAll(EnumSet.complementOf(EnumSet.of(StoreKind.LMDB_SAFE, BASELINE)));
        }
        assertThat(full.stream().filter(Cell::isHuge)).extracting(Cell::store).containsOnly(TIDEMARK);
    }

    @Test
    void steadyWritesGetAMinuteOnlyInTheThoroughProfiles() {
        assertThat(plan(Profile.FULL).stream().filter(cell -> cell.seconds() == 60))
                .extracting(cell -> cell.step().benchmark)
                .containsOnly("put", "putBatch", "tick", "insert", "insertBatch", "timer", "pageWithFastWriter");
        assertThat(select(List.of(), List.of(), List.of("put", "timer"), 0))
                .extracting(Cell::seconds)
                .containsOnly(0);
    }

    @Test
    void theWritesProfileRunsTheBaselineOnlyWhereATargetNamesIt() {
        List<Cell> writes = Plan.forks(
                new Request(Profile.WRITES, List.of(), List.of(), List.of(), 0, 7, "old.jar", false, "", ""));
        assertThat(writes.stream().filter(cell -> cell.store() == BASELINE))
                .extracting(cell -> cell.step().benchmark + (cell.isHuge() ? " at 100M" : ""))
                .containsOnly("cursor", "page", "get", "count", "delete", "insert at 100M");
        assertThat(writes).extracting(Cell::seconds).containsOnly(0, 7);
        assertThat(plan(Profile.WRITES)).extracting(Cell::store).containsOnly(TIDEMARK, LMDB, StoreKind.ROCKSDB);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(List.of("baseline"), List.of(), List.of(), 0))
                .withMessageContaining("--baseline");
    }

    @Test
    void noTwoCellsShareAnEntryOfTheResultFile() {
        assertThat(plan(Profile.FULL).stream().distinct().map(Cell::title)).doesNotHaveDuplicates();
    }

    @Test
    void theStoresTakeTurns() {
        assertThat(select(List.of("tidemark", "lmdb"), List.of(50_000L), List.of("get"), 2))
                .extracting(Cell::store)
                .containsExactly(TIDEMARK, LMDB, TIDEMARK, LMDB);
    }

    @Test
    void anUnknownNameOrAnEmptySelectionIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(List.of("lmbd"), List.of(), List.of(), 0))
                .withMessageContainingAll("'lmbd'", "lmdb");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(List.of(), List.of(), List.of("gets"), 0))
                .withMessageContainingAll("'gets'", "cursor");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> select(List.of("floor"), List.of(), List.of("delete"), 0))
                .withMessageContaining("none of the selected");
    }

    @Test
    void tooLittleDiskIsRefused() {
        List<Cell> full = plan(Profile.FULL);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DiskBudget.check(full, 10_000_000_000L))
                .withMessageContaining("10.0 GB is free");
        assertThatCode(() -> DiskBudget.check(full, 40_000_000_000L)).doesNotThrowAnyException();
    }
}
