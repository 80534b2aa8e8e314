package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.concurrency.Race;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a queue of {@code (tenant, n)} and a clock, and checks afterwards that no row was left behind. */
abstract class WorkerTestBase extends StoreTestBase {
    static final Key A = Key.of("acme", 1);
    static final Key B = Key.of("bolt", 2);
    static final Retry AT_ONCE = Retry.fixed(Duration.ZERO);

    final ManualClock clock = new ManualClock();
    final Queue<ScheduledTimer> ran = new ConcurrentLinkedQueue<>();
    TimerQueue timers;

    @BeforeEach
    void takeOver() {
        timers = TimerQueue.open(store, "q", Column.text("tenant"), Column.int64("n"));
    }

    @AfterEach
    void noRowIsLeftBehind() {
        assertThat(rows("lookup")).isEqualTo(rows("due"));
        assertThat(rows("dead.history")).isEqualTo(rows("dead"));
    }

    long rows(String kind) {
        String name = "tidemark.timers." + kind + "/q";
        return store.indexNames().contains(name) ? store.index(name).count(Range.all()) : 0;
    }

    @Override
    void restart() {
        super.restart();
        takeOver();
    }

    Worker worker() {
        return Worker.on(timers).withClock(clock);
    }

    ScheduledTimer scheduleNow(Key identity) {
        return timers.schedule(identity, clock.instant(), EMPTY);
    }

    void scheduleMany(String tenant, long count, Instant dueAt) {
        store.write(tx -> numbers(0, count).forEach(n -> timers.schedule(tx, Key.of(tenant, n), dueAt, EMPTY)));
    }

    Outcome succeed(ScheduledTimer timer) {
        ran.add(timer);
        return Outcome.DONE;
    }

    Outcome fail(ScheduledTimer timer) throws IOException {
        ran.add(timer);
        throw new IOException("down");
    }

    static void until(BooleanSupplier condition) {
        try (Race race = new Race()) {
            race.await(condition);
        }
    }
}
