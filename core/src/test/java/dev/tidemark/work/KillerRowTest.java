package dev.tidemark.work;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TidemarkException;
import dev.tidemark.sim.SimulatedDisk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row whose handler kills the process starves no other, and is not lost itself. */
class KillerRowTest {
    private static final Column N = Column.int64("n");

    private SimulatedDisk disk = new SimulatedDisk(1);
    private SimulatedDisk wreck;
    private Set<Long> killers = Set.of(1L);
    private final List<Long> ran = new ArrayList<>();

    /** Runs a process until it ends or a handler kills it. */
    private void live(Consumer<Store> process) {
        wreck = null;
        try (Store store = disk.openStore()) {
            process.accept(store);
        } catch (TidemarkException e) {
            assertThat(wreck).as("killed, and not %s", e).isNotNull();
        }
        disk = wreck == null ? disk : wreck;
    }

    private Outcome handle(Key key) {
        if (wreck == null) {
            ran.add(key.getLong(0));
            if (killers.contains(key.getLong(0))) {
                wreck = disk.afterKill();
                disk.stopAfter(0);
            }
        }
        return Outcome.DONE;
    }

    @Test
    void theTimersOnEitherSideOfAKillerFire() {
        live(store -> {
            TimerQueue timers = TimerQueue.open(store, "q", N);
            LongStream.range(0, 3).forEach(n -> timers.schedule(Key.of(n), EPOCH, new byte[0]));
        });
        for (long start = 0; start < 6; start++) {
            long now = start;
            live(store -> TimerQueue.open(store, "q", N).fire(EPOCH.plusSeconds(now), 50, t -> handle(t.identity())));
        }
        assertThat(Collections.frequency(ran, 0L)).isEqualTo(2);
        assertThat(Collections.frequency(ran, 2L)).isOne();
        live(store -> assertThat(TimerQueue.open(store, "q", N).size()).isOne());
    }

    @ParameterizedTest
    @CsvSource({"1,false", "7,false", "7,true", "50,false", "50,true"})
    void aDrainFinishesAllButItsKillersAndThoseOnceTheyAreMended(int limit, boolean isReversed) {
        killers = Set.of(0L, 10L, 11L, 29L);
        Range range = isReversed ? Range.all().reversed() : Range.all();
        live(store ->
                LongStream.range(0, 30).forEach(n -> store.index("jobs", N).put(Key.of(n), new byte[0])));
        Consumer<Store> process = store -> {
            Drain drain = Drain.open(store, "d", "jobs");
            while (wreck == null && store.index("jobs").count(range) > 0) {
                drain.tick(range, limit, row -> handle(row.key()));
            }
        };
        for (int start = 0; start < 10; start++) {
            live(process);
        }
        live(store -> assertThat(
                        store.index("jobs").stream(range).map(row -> row.key().getLong(0)))
                .containsExactlyInAnyOrderElementsOf(killers));

        killers = Set.of();
        live(process);
        live(store -> {
            Drain.open(store, "d", "jobs");
            assertThat(store.index("tidemark.drain/d").count(Range.all().from(Key.of(3))))
                    .as("notes left")
                    .isZero();
        });
    }
}
