package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The patterns of work under which a simpler drain starves rows. */
class DrainStarvationTest extends StoreTestBase {
    private static final Range ALL = Range.all();
    private static final int LIMIT = 10;
    private static final long FAR = 1_000_000;

    private final List<Long> offered = new ArrayList<>();

    /** Opens the drain afresh for each tick, so that nothing in memory can help it. */
    private DrainReport tick(Range range, LongPredicate finishes) {
        return Drain.open(store, "worker", "jobs").tick(range, LIMIT, row -> {
            long number = row.key().getLong(row.key().size() - 1);
            offered.add(number);
            return finishes.test(number) ? Outcome.DONE : Outcome.KEEP;
        });
    }

    private DrainReport keep(Range range) {
        return tick(range, number -> false);
    }

    private int turns(long number) {
        return Collections.frequency(offered, number);
    }

    @Test
    void thePositionSurvivesARestartOnEveryTickAndWraps() {
        put("jobs", numbers(0, 25));
        for (int tick = 0; tick < 4; tick++) {
            keep(ALL);
            restart();
        }
        assertThat(offered.subList(0, 25)).isEqualTo(numbers(0, 25));
        assertThat(offered.subList(25, offered.size())).isEqualTo(numbers(0, 10));
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 100})
    void aBacklogKeepsItsPlaceWhenItsBoundMovesOverAnotherRange(int width) {
        put("jobs", numbers(0, 2000));
        for (long bound = 200; bound < 600; bound += 20) {
            keep(ALL.before(Key.of(bound)));
            keep(ALL.from(Key.of(bound)).before(Key.of(bound + width)));
        }
        assertThat(offered).containsAll(numbers(0, 200));
    }

    @Test
    void noTickIsWastedWhenTheRestOfALapIsDeleted() {
        put("jobs", numbers(0, 15));
        keep(ALL);
        store.index("jobs").deleteRange(ALL.from(Key.of(10)));
        assertThat(keep(ALL).kept()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"10,1", "11,1", "40,1", "10,-1", "40,-1"})
    void aLapEndsAndOffersItsRowsThoughArrivalsKeepAheadOfIt(int perTick, int sign) {
        List<Long> atStart = new ArrayList<>(numbers(0, 30));
        atStart.addAll(numbers(FAR, FAR + 30));
        atStart.replaceAll(number -> number * sign);
        put("jobs", atStart);
        Range range = sign > 0 ? ALL : ALL.reversed();
        int ticks = 1;
        for (long next = 100; !keep(range).lapEnded(); next += perTick) {
            put(
                    "jobs",
                    numbers(next, next + perTick).stream()
                            .map(number -> number * sign)
                            .toList());
            assertThat(++ticks).isLessThanOrEqualTo(2 * 60 / LIMIT + 1);
        }
        assertThat(offered).containsAll(atStart).doesNotHaveDuplicates();
    }

    @Test
    void arrivalsBehindThePositionDoNotStarveTheRowsAhead() {
        put("jobs", numbers(0, 50));
        for (long tick = 1; tick <= 5; tick++) {
            tick(ALL, number -> true);
            put("jobs", numbers(-tick * 30, -tick * 30 + 30));
        }
        assertThat(offered).isEqualTo(numbers(0, 50));
    }

    @Test
    void aRowDueAtTheEndOfTimeNeitherStarvesNorKeepsTheLapOpen() {
        Index jobs = store.index("jobs", Column.instant("dueAt"), Column.int64("n"));
        jobs.put(Key.of(Instant.MAX, -1), EMPTY);
        long next = 0;
        for (int tick = 0; tick < 30; tick++) {
            for (int i = 0; i < 15; i++, next++) {
                jobs.put(Key.of(Instant.ofEpochSecond(next), next), EMPTY);
            }
            tick(ALL, number -> number > 0);
        }
        assertThat(turns(-1)).isGreaterThanOrEqualTo(2);
        assertThat(turns(0)).isGreaterThanOrEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, LIMIT - 1})
    void rowsRewrittenOnEveryTickGetATurnEachLapWhileThereIsRoom(int arrivalsPerTick) {
        put("jobs", numbers(0, 30));
        List<Long> hot = numbers(FAR, FAR + 45);
        long next = 100;
        for (int laps = 0; laps < 3; next += arrivalsPerTick) {
            put("jobs", hot);
            put("jobs", numbers(next, next + arrivalsPerTick));
            if (tick(ALL, number -> number >= 100 && number < FAR).lapEnded()) {
                assertThat(offered).containsAll(hot);
                offered.clear();
                laps++;
            }
        }
    }

    @Test
    void oldRowsComingDueFasterThanTheLimitDoNotKeepTheLapOpen() {
        put("jobs", numbers(0, 5000));
        for (long tick = 1; tick <= 10; tick++) {
            tick(ALL.through(Key.of(tick * 20)), number -> number > 0);
        }
        assertThat(turns(0)).isGreaterThanOrEqualTo(2);
    }

    @Test
    void aSlidingWindowKeepsItsLap() {
        put("jobs", numbers(0, 200));
        for (long tick = 0; tick < 5; tick++) {
            keep(ALL.from(Key.of(tick)).through(Key.of(100 + tick)).reversed());
        }
        assertThat(offered).doesNotHaveDuplicates().hasSize(50);
    }

    @Test
    void rangesThatTakeTurnsEachKeepTheirPosition() {
        put("jobs", numbers(0, 90));
        for (int round = 0; round < 3; round++) {
            keep(ALL.before(Key.of(30)));
            keep(ALL.from(Key.of(30)).before(Key.of(60)));
            keep(ALL.from(Key.of(60)));
            keep(ALL.from(Key.of(60)).reversed());
        }
        assertThat(numbers(0, 90)).allMatch(number -> turns(number) == (number < 60 ? 1 : 2));
    }

    @Test
    void aLapReadsPagesInProportionToItsRowsBehindAWallOfKeptOnes() {
        long small = pagesReadByALap("small", 2_000);
        assertThat(pagesReadByALap("large", 20_000)).isLessThan(small * 10 * 2);
    }

    private long pagesReadByALap(String index, int rows) {
        put(index, numbers(0, rows));
        Drain drain = Drain.open(store, index, index);
        long before = store.stats().pagesRead();
        DrainReport report;
        do {
            report = drain.tick(ALL, 50, row -> row.key().getLong(0) < rows / 2 ? Outcome.KEEP : Outcome.DONE);
        } while (report.truncated());
        assertThat(store.index(index).count(ALL)).isEqualTo(rows / 2);
        return store.stats().pagesRead() - before;
    }
}
