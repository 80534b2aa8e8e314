package dev.tidemark.work;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A service with 16 handlers, every kind of outcome, every limit and a thread that keeps changing its queue; and what an
 * outsider who reads its output can hold it to. Its clock moves a second in each life of the process.
 */
final class JobsModel {
    private static final int TENANTS = 12;
    private static final int CAP = 2;
    private static final int STARTS = 20;
    private static final int SECONDS_PER_PERIOD = 3;

    private final Set<Long> acknowledged = new HashSet<>();

    /** By tenant and life. */
    private final Map<List<Long>, Integer> starts = new HashMap<>();

    private final List<String> faults = new ArrayList<>();
    private long windowsUsedUp;

    static TimerQueue open(Store store) {
        store.index("effects", Column.int64("tenant"), Column.int64("n"), Column.int64("copy"));
        store.index("cancelled", Column.int64("tenant"), Column.int64("n"));
        return TimerQueue.open(store, "q", Column.int64("tenant"), Column.int64("n"));
    }

    static Worker worker(TimerQueue timers, boolean isStrict, long life) {
        Worker worker = Worker.on(timers)
                .withClock(Clock.fixed(Instant.ofEpochSecond(life), ZoneOffset.UTC))
                .withConcurrency(16)
                .withRetry(Retry.fixed(Duration.ZERO).atMost(4).abortOn(ArithmeticException.class))
                .withFairness(1)
                .withRateLimitPerTenant(STARTS, ofSeconds(SECONDS_PER_PERIOD));
        return isStrict ? worker.withStrictOrder() : worker.withMaxRunningPerTenant(CAP);
    }

    static Handler<ScheduledTimer> handler(TimerQueue timers, boolean isStrict, long life, Consumer<String> out) {
        AtomicLongArray inside = new AtomicLongArray(TENANTS);
        return timer -> {
            int tenant = (int) timer.identity().getLong(0);
            long n = timer.identity().getLong(1);
            out.accept("began " + n + " " + life);
            if (inside.incrementAndGet(tenant) > (isStrict ? 1 : CAP)) {
                out.accept("fault: tenant " + tenant + " is over its cap");
            }
            try {
                Range earlier = Range.all().prefix(Key.of(tenant)).before(timer.identity());
                if (isStrict && !timers.byIdentity(earlier, 1).timers().isEmpty()) {
                    out.accept("fault: " + n + " overtook an earlier timer");
                }
                SplittableRandom luck = new SplittableRandom(n * 1000 + timer.attempt());
                LockSupport.parkNanos(luck.nextInt(1_000_000));
                return outcome(timer, luck.nextInt(20), life);
            } finally {
                inside.decrementAndGet(tenant);
            }
        };
    }

    /** A second effect would get a row of its own. */
    private static Outcome outcome(ScheduledTimer timer, int luck, long life) throws IOException {
        Outcome done = Outcome.DONE.with(tx -> tx.index("effects")
                .put(timer.identity().concat(Key.of(tx.index("effects").lastId())), new byte[0]));
        return switch (luck) {
            case 0, 1 -> throw new IOException("down");
            case 2 -> throw new ArithmeticException("final");
            case 3 -> Outcome.dead("declined");
            case 4 -> Outcome.KEEP;
            case 5 -> Outcome.defer(Instant.ofEpochSecond(life + timer.attempt() % 2));
            case 6 -> done.with(tx -> tx.index("missing"));
            default -> done;
        };
    }

    /** Makes the call of this number in a life. Timer numbers rise, so they give each tenant's order. */
    static void call(
            TimerQueue timers, boolean isStrict, long life, int number, SplittableRandom random, Consumer<String> out) {
        long n = life * 1_000_000 + number;
        long recent = Math.max(0, n - random.nextInt(20));
        Key other = Key.of(recent % TENANTS, recent);
        switch (random.nextInt(20)) {
            case 0 -> timers.runNow(other, Instant.ofEpochSecond(life));
            case 1 ->
                timers.owner().write(tx -> {
                    if (timers.cancel(tx, other)) {
                        tx.index("cancelled").put(other, new byte[0]);
                    }
                });
            case 2 -> {
                timers.pause();
                timers.resume();
            }
            case 3 -> {
                if (!isStrict) { // A revived letter goes before timers that may have been chosen already.

                    timers.redrive(Range.all().prefix(other.slice(0, 1)));
                }
            }
            default -> {
                timers.schedule(Key.of(n % TENANTS, n), Instant.ofEpochSecond(life), new byte[0], random.nextInt(3));
                out.accept("scheduled " + n);
            }
        }
    }

    synchronized void read(String line) {
        String[] words = line.split(" ", -1);
        switch (words[0]) {
            case "scheduled" -> acknowledged.add(Long.parseLong(words[1]));

            case "began" -> began(Long.parseLong(words[1]), Long.parseLong(words[2]));
            default -> faults.add(line);
        }
    }

    private void began(long n, long life) {
        acknowledged.add(n);

        starts.merge(List.of(n % TENANTS, life), 1, Integer::sum);
        int inPeriod = LongStream.range(0, SECONDS_PER_PERIOD)
                .mapToInt(ago -> starts.getOrDefault(List.of(n % TENANTS, life - ago), 0))
                .sum();
        windowsUsedUp += inPeriod == STARTS ? 1 : 0;
        if (inPeriod > STARTS) {
            faults.add("Tenant " + n % TENANTS + " had " + inPeriod + " starts in the period up to life " + life);
        }
    }

    /** Each timer is in exactly one place: waiting, dead, cancelled, or done with its one effect. */
    synchronized void check(Store store) {
        assertThat(faults).isEmpty();
        Map<Long, Integer> places = new HashMap<>();
        Stream.of("effects", "cancelled", "tidemark.timers.lookup/q", "tidemark.timers.dead/q")
                .filter(store::hasIndex)
                .flatMap(index -> store.index(index).stream(Range.all()))
                .forEach(row -> places.merge(row.key().getLong(1), 1, Integer::sum));
        assertThat(places.keySet().stream().filter(n -> places.get(n) > 1))
                .as("doubled")
                .isEmpty();
        assertThat(acknowledged.stream().filter(n -> !places.containsKey(n)))
                .as("lost")
                .isEmpty();
    }

    /** Works off what is left, which shows that no timer is stuck, and returns a summary. */
    String finish(Store store, boolean isStrict, long firstLife) {
        TimerQueue timers = open(store);
        timers.resume();
        // So that the rate limit is reached, whatever the crashes have left.
        for (long n = firstLife * 1_000_000; n < firstLife * 1_000_000 + TENANTS * STARTS * 10L; n += TENANTS) {
            timers.schedule(Key.of(n % TENANTS, n), Instant.ofEpochSecond(firstLife), new byte[0]);
        }
        long idleLives = 0;
        for (long life = firstLife; timers.size() > 0; life++) {
            idleLives++;
            while (worker(timers, isStrict, life).runDue(handler(timers, isStrict, life, this::read)) > 0) {
                idleLives = 0;
            }
            assertThat(idleLives).as("lives in which nothing ran").isLessThanOrEqualTo(SECONDS_PER_PERIOD);
        }
        check(store);
        store.verify();
        assertThat(timers.running()).isEmpty();
        assertThat(windowsUsedUp).as("times that the rate limit was reached").isPositive();
        return acknowledged.size() + " timers, "
                + starts.values().stream().mapToInt(count -> count).sum() + " attempts, "
                + store.index("effects").count(Range.all()) + " effects, " + timers.deadCount() + " dead letters";
    }
}
