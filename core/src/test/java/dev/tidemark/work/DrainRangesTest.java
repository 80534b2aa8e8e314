package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.TestStores;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One drain serves any number of ranges, and keeps no more positions than it needs. */
class DrainRangesTest extends StoreTestBase {
    private static final Range ALL = Range.all();

    private final Set<Key> offered = new HashSet<>();

    private Drain drainOfTenants(String name, int tenants, int rowsEach) {
        store.write(tx -> {
            Index index = tx.index(name, Column.int64("tenant"), Column.int64("n"));
            numbers(0, tenants).forEach(t -> numbers(0, rowsEach).forEach(n -> index.put(Key.of(t, n), EMPTY)));
        });
        return Drain.open(store, name, name);
    }

    private void keep(Drain drain, Range range, int limit) {
        drain.tick(range, limit, row -> {
            offered.add(row.key());
            return Outcome.KEEP;
        });
    }

    private long positions(String name) {
        return store.index("tidemark.drain/" + name).count(ALL) - 1;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyRowOfElevenHundredPrefixesIsOffered(boolean boundMoves) {
        Drain drain = drainOfTenants("jobs", 1100, 10);
        for (long round = 0; round < 2; round++) {
            for (long tenant = 0; tenant < 1100; tenant++) {
                Range prefix = ALL.prefix(Key.of(tenant));
                keep(drain, boundMoves ? prefix.through(Key.of(tenant, 100 + round)) : prefix, 5);
            }
        }
        assertThat(offered.size()).isEqualTo(11_000);
        assertThat(positions("jobs")).isLessThanOrEqualTo(1100);
    }

    @Test
    void aTickCostsAboutTheSameWithTwentyTimesTheRanges() {
        assertThat(pagesPerTick("many", 2000)).isLessThan(2 * pagesPerTick("few", 100));
    }

    private long pagesPerTick(String name, int tenants) {
        Drain drain = drainOfTenants(name, tenants, 10);
        Runnable round = () -> numbers(0, tenants).forEach(tenant -> keep(drain, ALL.prefix(Key.of(tenant)), 3));
        round.run();
        return TestStores.pagesReadBy(store, round) / tenants;
    }

    @Test
    void twoRangesOverTheSameRowsEachOfferAllOfTheirs() {
        put("jobs", numbers(0, 60));
        Drain drain = Drain.open(store, "d", "jobs");
        Set<Key> wide = new HashSet<>();
        for (int round = 0; round < 30; round++) {
            keep(drain, ALL.before(Key.of(40)), 5);
            drain.tick(ALL, 5, row -> {
                wide.add(row.key());
                return Outcome.KEEP;
            });
        }
        assertThat(offered).hasSize(40);
        assertThat(wide).hasSize(60);
    }

    @Test
    void aBoundThatWobblesAsItRisesStarvesNoRowAndLeavesFewPositions() {
        put("jobs", numbers(0, 200));
        Drain drain = Drain.open(store, "d", "jobs");
        SplittableRandom random = new SplittableRandom(1);
        for (long tick = 0; tick < 1000; tick++) {
            keep(drain, ALL.through(Key.of(1000 + 10 * tick + random.nextInt(50))), 5);
            assertThat(positions("d")).isLessThan(50);
        }
        assertThat(offered).hasSize(200);
    }

    @Test
    void thePositionsOfRangesThatHaveEmptiedAreForgotten() {
        Drain drain = drainOfTenants("jobs", 100, 10);
        numbers(0, 100).forEach(tenant -> keep(drain, ALL.prefix(Key.of(tenant)), 3));
        store.index("jobs").deleteRange(ALL.after(Key.of(0)));
        numbers(0, 100).forEach(tick -> keep(drain, ALL.prefix(Key.of(0)), 3));
        assertThat(positions("jobs")).isOne();
    }

    @Test
    void rangesWhoseBoundsFillAKeyKeepTheirOwnPositions() {
        Index jobs = store.index("jobs", Column.text("tenant"), Column.int64("n"));
        int longest = Key.MAX_BYTES - Key.of("", 0).encodedLength();
        List<String> tenants = List.of("x".repeat(longest - 1) + "a", "x".repeat(longest - 1) + "b");
        tenants.forEach(tenant -> numbers(0, 9).forEach(n -> jobs.put(Key.of(tenant, n), EMPTY)));
        Drain drain = Drain.open(store, "d", "jobs");
        for (int round = 0; round < 3; round++) {
            tenants.forEach(tenant -> keep(drain, ALL.from(Key.of(tenant, 0)).through(Key.of(tenant, 99)), 3));
        }
        assertThat(offered).hasSize(18);
    }
}
