package dev.tidemark.work.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.timer.Backoff;
import dev.tidemark.work.timer.Lifecycle;
import dev.tidemark.work.timer.Timetable;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A worker whose thread a test plays, round by round, and the settings that only tests change. */
public final class SteppedWorker {
    private static final Backoff DEFAULT_RETRY = new Backoff(1_000_000_000L, 3_600_000_000_000L, true, 25, List.of());

    private final Rounds rounds;
    private final Map<Key, Attempt> running = new HashMap<>();

    public SteppedWorker(Timetable timetable, int concurrency, int tenantColumns, Clock clock, LongSupplier nanoTime) {
        WorkerSettings settings = new WorkerSettings(DEFAULT_RETRY);
        settings.concurrency = concurrency;
        settings.tenantColumns = tenantColumns;
        settings.clock = clock;
        Announcer announcer = new Announcer("q", settings, counts(), Runnable::run, Runnable::run);
        rounds = new Rounds(timetable, settings, announcer, clock::instant, nanoTime, Runnable::run, () -> {});
        rounds.recover();
    }

    private static Map<Lifecycle.Result, LongAdder> counts() {
        return Stream.of(Lifecycle.Result.values())
                .collect(Collectors.toMap(result -> result, result -> new LongAdder()));
    }

    /** Commits a round if a started worker would, and returns the identities that it has started. */
    public List<Key> round() {
        rounds.catchUp();
        int places = rounds.settings.concurrency;
        boolean isFull = rounds.running.size() == places;
        List<Attempt> begun = isFull ? List.of() : rounds.next(places);
        begun.forEach(attempt -> running.put(attempt.timer.identity(), attempt));
        return begun.stream().map(attempt -> attempt.timer.identity()).toList();
    }

    public void finish(Key identity) {
        running.remove(identity).run(timer -> Ending.of(Ending.Kind.DONE, ""));
    }

    /** Runs so many timers on 16 handlers. An ending may wait a day for others to share its commit. */
    public static void runPatiently(Timetable timetable, Clock clock, Executor executor, long count) {
        WorkerSettings settings = new WorkerSettings(DEFAULT_RETRY);
        settings.concurrency = 16;
        settings.clock = clock;
        settings.executor = executor;
        settings.lingerNanos = TimeUnit.DAYS.toNanos(1);
        Map<Lifecycle.Result, LongAdder> counts = counts();
        WorkerLoop loop = new WorkerLoop(timetable, settings, counts, timer -> Ending.of(Ending.Kind.DONE, ""));
        while (counts.get(Lifecycle.Result.DONE).sum() < count && loop.isAlive()) {
            LockSupport.parkNanos(5_000_000);
        }
        loop.close(Long.MAX_VALUE);
        assertThat(loop.failure()).isNull();
    }
}
