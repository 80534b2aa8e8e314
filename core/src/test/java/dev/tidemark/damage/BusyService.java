package dev.tidemark.damage;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.time.Instant.EPOCH;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.map.ExpiringMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.BackfillReader;
import dev.tidemark.work.Drain;
import dev.tidemark.work.DrainReader;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parents;
import dev.tidemark.work.ParentsFailedException;
import dev.tidemark.work.Recurrence;
import dev.tidemark.work.Retry;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.Slice;
import dev.tidemark.work.TimerPage;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.TimerReader;
import dev.tidemark.work.Worker;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Every workflow on one store: a way to leave each half way through, and a way to use each to its end. */
final class BusyService {
    private static final int ITEMS = 120;
    private static final Instant NOW = EPOCH.plus(ofDays(1));
    private static final Recurrence HOURLY = Recurrence.every(ofHours(1));
    private static final List<String> BACKFILLS = List.of("indexed", "listed");
    private static final List<Key> PARENTS =
            IntStream.range(0, ITEMS).mapToObj(BusyService::key).toList();

    final TimerQueue queue;
    private final Store store;
    private final ExpiringMap<Long, String> map;

    BusyService(Store store) {
        this.store = store;
        queue = TimerQueue.open(store, "hooks", Column.int64("tenant"), Column.text("name"));
        map = ExpiringMap.open(store, "sessions", KeyCodec.int64(), ValueCodec.text(), () -> EPOCH);
        for (String index : List.of("outbox", "parents", "indexed", "listed")) {
            store.index(index, Column.int64("tenant"), Column.text("name"));
        }
    }

    /** Long, so that few rows fill many pages. */
    private static Key key(int number) {
        return Key.of(number % 5, number + "-".repeat(100));
    }

    /** Later rounds move, overwrite and remove what earlier ones wrote, which leaves old rows under the deltas. */
    void work(SplittableRandom random, int round) {
        for (int step = 0; step < (round == 0 ? ITEMS : 25); step++) {
            int number = round == 0 ? step : random.nextInt(ITEMS);
            byte[] payload = new byte[number == 7 ? 5000 : 8];
            random.nextBytes(payload);
            switch (random.nextInt(round == 0 ? 2 : 3)) {
                case 0 -> queue.repeat(key(number), HOURLY, payload, EPOCH.plus(ofHours(random.nextInt(48))));
                case 1 -> queue.schedule(key(number), EPOCH.plus(ofHours(random.nextInt(48))), payload);
                default -> queue.cancel(key(number));
            }
            map.put((long) number * 3 + round % 3, round + "-".repeat(60), ofHours(1 + random.nextInt(99)));
            map.remove((long) random.nextInt(3 * ITEMS));
            if (round == 0) {
                store.index("outbox").put(key(number), new byte[0]);
                store.index("parents").put(key(number), new byte[0]);
            }
        }
        worker(NOW.plusSeconds(round)).runDue(timer -> random.nextInt(4) == 0 ? Outcome.DONE : failure());
        queue.redrive(Range.all().prefix(Key.of(round)));
        Drain.open(store, "mailer", "outbox").tick(Range.all(), 9, row -> failure());
        queue.fire(NOW.plus(ofHours(2)), 3, timer -> failure());
        for (String name : BACKFILLS) {
            Backfill job = Backfill.open(store, name);
            try {
                job.run(parentsOf(name), Slice.ofParents(40), parent -> {
                    if (random.nextInt(3) == 0) {
                        return fill(name, parent.key());
                    }
                    parent.save(Key.of(round));
                    return failure();
                });
            } catch (ParentsFailedException expected) {
                assertThat(job.state()).isEqualTo(Backfill.State.RUNNING);
            }
        }
    }

    private static Outcome failure() {
        throw new IllegalStateException("Down");
    }

    private static Outcome fill(String index, Key parent) {
        return Outcome.DONE.with(tx -> tx.index(index).put(parent, new byte[0]));
    }

    private static Parents parentsOf(String job) {
        return job.equals("listed") ? Parents.of(PARENTS) : Parents.inIndex("parents");
    }

    private Worker worker(Instant now) {
        return Worker.on(queue)
                .withFairness(1)
                .withRetry(Retry.fixed(ofSeconds(1)).atMost(2))
                .withClock(Clock.fixed(now, ZoneOffset.UTC));
    }

    /** What a user sees of a timer or a dead letter, in the two parts that salvage can lose apart. */
    record Seen(String work, String history) {
        static Seen of(ScheduledTimer timer) {
            return new Seen(
                    Arrays.toString(timer.payload()),
                    List.of(timer.dueAt(), timer.id(), timer.attempt(), timer.recurrence(), timer.lastError())
                            .toString());
        }
    }

    private interface Pager {
        TimerPage next(Range range, PageToken token, int limit);
    }

    private static List<ScheduledTimer> all(TimerPage first, Pager pager) {
        List<ScheduledTimer> timers = new ArrayList<>(first.timers());
        for (Optional<PageToken> token = first.next(); token.isPresent(); ) {
            TimerPage page = pager.next(Range.all(), token.get(), 1000);
            timers.addAll(page.timers());
            token = page.next();
        }
        return timers;
    }

    /** Also checks that both orders list the same timers. */
    Map<Key, Seen> timers() {
        Map<Key, Seen> timers = all(queue.byIdentity(Range.all(), 1000), queue::byIdentity).stream()
                .collect(toMap(ScheduledTimer::identity, Seen::of));
        assertThat(all(queue.byDueTime(Range.all(), 1000), queue::byDueTime).stream()
                        .collect(toMap(ScheduledTimer::identity, Seen::of)))
                .isEqualTo(timers);
        assertThat(queue.size()).isEqualTo(timers.size());
        return timers;
    }

    Map<Key, Seen> deadLetters() {
        return all(queue.deadLetters(Range.all(), 1000), queue::deadLetters).stream()
                .collect(toMap(letter -> letter.identity().concat(Key.of(letter.id())), Seen::of));
    }

    Map<Key, String> entries() {
        Map<Key, String> entries = map.entries()
                .collect(toMap(entry -> Key.of(entry.getKey()), entry -> entry + " " + map.expiresAt(entry.getKey())));
        assertThat(map.count()).isEqualTo(entries.size());
        return entries;
    }

    /** Uses each workflow until it is empty, which leaves a row behind if two of its indexes disagree. */
    void finish(Set<String> damagedIndexes) {
        finishTimers();

        entries().keySet().forEach(key -> assertThat(map.remove(key.getLong(0))).isNotNull());
        assertEmpty("tidemark.expiring.");

        DrainReader.names(store).forEach(name -> DrainReader.of(store, name).positions(9));
        Drain drain = Drain.open(store, "mailer", "outbox");
        drain.tick(Range.all(), 1000, row -> Outcome.DONE);
        drain.tick(Range.all(), 1000, row -> Outcome.DONE);
        assertEmpty("outbox");

        BackfillReader.names(store).forEach(name -> {
            BackfillReader job = BackfillReader.of(store, name);
            assertThat(job.owed(1000)).hasSize((int) job.status().owed()).containsAll(job.failing(1000));
        });
        for (String name : BACKFILLS) {
            assertThat(Backfill.open(store, name)
                            .run(parentsOf(name), Slice.all(), parent -> fill(name, parent.key()))
                            .complete())
                    .isTrue();
            if (!damagedIndexes.contains(name)) {
                assertThat(keysOf(name).containsAll(name.equals("listed") ? PARENTS : keysOf("parents")))
                        .as("every parent of '%s' has run", name)
                        .isTrue();
            }
        }
    }

    private void finishTimers() {
        TimerReader reader = TimerReader.of(store, "hooks");
        assertThat(timers().keySet()).containsAll(reader.failedFirings().keySet());
        // A missing commit can have ended an attempt, which then looks as if a kill had cut it off.
        assertThat(timers().keySet())
                .containsAll(
                        reader.running().stream().map(ScheduledTimer::identity).toList());
        assertThat(deadLetters()).hasSize((int) reader.deadCount());
        queue.redrive(Range.all());
        queue.deleteDead(Range.all());
        Set<Key> identities = timers().keySet();
        List<Key> run = new ArrayList<>();
        worker(NOW.plus(ofDays(9))).runDue(timer -> run.add(timer.identity()) ? Outcome.DONE : Outcome.KEEP);
        assertThat(run).hasSameSizeAs(identities);
        assertThat(new HashSet<>(run)).isEqualTo(identities);
        identities.forEach(identity -> queue.repeat(identity, HOURLY, new byte[0], EPOCH));
        queue.fire(NOW, 5, timer -> Outcome.DONE);
        assertThat(queue.cleanUp(queue.planCleanup(NOW)) + queue.cancelAll(Range.all()))
                .isEqualTo(identities.size());
        List.of("due", "lookup", "dead").forEach(part -> assertEmpty("tidemark.timers." + part));
    }

    private Set<Key> keysOf(String index) {
        return new HashSet<>(
                store.index(index).stream(Range.all()).map(Row::key).toList());
    }

    private void assertEmpty(String prefix) {
        store.indexNames().stream()
                .filter(name -> name.startsWith(prefix))
                .forEach(name -> assertThat(keysOf(name)).as(name).isEmpty());
    }
}
