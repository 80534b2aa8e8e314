package dev.tidemark.races;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.races.Timers.Letter;
import dev.tidemark.races.Timers.Timer;
import dev.tidemark.work.Recurrence;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The calls that users make on a queue, each also made on its model. */
final class TimerCalls {
    private final World world;
    private final Timers timers;
    private final Map<Key, Handle> handles = new HashMap<>();
    private TimerQueue queue;
    private TimerQueue.Cleanup cleanup;
    private long cleanupPlannedAt;

    /** What {@code get} returned earlier, and the scheduling that it was of. */
    private record Handle(ScheduledTimer seen, Timer of) {}

    TimerCalls(World world, Timers timers) {
        this.world = world;
        this.timers = timers;
        takeOver();
        planCleanup();
    }

    TimerQueue queue() {
        return queue;
    }

    void takeOver() {
        world.note("a new owner opens the queue");
        queue = TimerQueue.open(world.store, "queue", Column.int64("tenant"), Column.int64("job"));
    }

    Key anyIdentity() {
        return Key.of(world.below(3), world.below(2));
    }

    Instant anyTime() {
        return world.now().plusSeconds(world.below(8) - 3);
    }

    static Range tenantOf(Key identity) {
        return Range.all().prefix(Key.of(identity.getLong(0)));
    }

    static boolean isIn(Range identities, Timer timer) {
        return identities.contains(timer.identity, 1);
    }

    void schedule(Key identity) {
        Timer timer = timers.schedule(identity, anyTime(), world.nextNumber(), null);
        world.note("schedule", timer);
        queue.schedule(identity, timer.dueAt, Timers.bytesOf(timer.payload));
    }

    void scheduleIfAbsent(Key identity) {
        Instant dueAt = anyTime();
        long payload = world.nextNumber();
        boolean isAbsent = !timers.live.containsKey(identity);
        world.note("scheduleIfAbsent", identity, dueAt, payload);
        assertEquals(isAbsent, queue.scheduleIfAbsent(identity, dueAt, Timers.bytesOf(payload)), "scheduleIfAbsent");
        if (isAbsent) {
            timers.schedule(identity, dueAt, payload, null);
        }
    }

    void repeat(Key identity) {
        Timer standing = timers.live.get(identity);
        Duration period = Duration.ofSeconds(world.oneIn(5) ? 9 : 5);
        long payload = standing != null && world.oneIn(3) ? standing.payload : world.nextNumber();
        world.note("repeat", identity, period, payload);
        queue.repeat(identity, Recurrence.every(period), Timers.bytesOf(payload), world.now());
        timers.repeat(identity, period, payload);
    }

    void cancel(Key identity) {
        world.note("cancel", identity);
        assertEquals(timers.live.remove(identity) != null, queue.cancel(identity), "cancel");
    }

    /** Cancels the timer as it was seen earlier, or else takes a look for a later call. */
    void cancelAsSeen(Key identity) {
        Handle handle = handles.remove(identity);
        if (handle != null) {
            world.note("cancel what was seen as", Timers.describe(handle.seen()));
            assertEquals(timers.live.remove(identity, handle.of()), queue.cancel(handle.seen()), "cancel(timer)");
        } else {
            world.note("look at", identity);
            queue.get(identity).ifPresent(seen -> handles.put(identity, new Handle(seen, timers.live.get(identity))));
        }
    }

    void cancelAll(Range identities) {
        checkCancelAll(identities, queue.cancelAll(identities));
    }

    void checkCancelAll(Range identities, long removed) {
        world.note("cancelAll", identities);
        assertEquals(timers.removeIf(timer -> isIn(identities, timer)), removed, "The timers that cancelAll removed");
    }

    /** Runs the cleanup that was planned earlier, and plans the next. */
    void cleanUp() {
        world.note("clean up", cleanup);
        assertEquals(
                timers.removeIf(
                        timer -> timer.scheduledAt < cleanupPlannedAt && timer.dueAt.isBefore(cleanup.before())),
                queue.cleanUp(cleanup),
                "The timers that cleanUp removed");
        planCleanup();
    }

    private void planCleanup() {
        cleanup = queue.planCleanup(world.now().plusSeconds(world.below(30)));
        cleanupPlannedAt = world.nextNumber();
        world.note("plan", cleanup);
    }

    void deleteDead(Range identities) {
        world.note("deleteDead", identities);
        int before = timers.letters.size();
        timers.letters.removeIf(letter -> isIn(identities, letter.of()));
        assertEquals(before - timers.letters.size(), queue.deleteDead(identities), "The letters that were deleted");
    }

    /** @param inHand the identities whose handlers have begun and are not committed */
    void redrive(Range identities, Set<Key> inHand) {
        world.note("redrive", identities);
        Map<Key, Letter> newest = new TreeMap<>();
        timers.letters.stream()
                .filter(letter -> isIn(identities, letter.of()))
                .forEach(letter -> newest.put(letter.of().identity, letter));
        long lettersBefore = timers.letters.size();
        long revived = queue.redrive(identities);
        newest.values().forEach(letter -> checkRedriven(letter, inHand));
        assertEquals(lettersBefore - timers.letters.size(), revived, "The letters that were redriven");
    }

    /** The model cannot see which timers a page holds for later, nor whether a crash has been counted yet. */
    private void checkRedriven(Letter letter, Set<Key> inHand) {
        Key identity = letter.of().identity;
        Timer live = timers.live.get(identity);
        boolean mayRevive = timers.hasRoomFor(letter) && (live == null || !inHand.contains(identity));
        boolean mustRevive = mayRevive && (live == null || (inHand.isEmpty() && !live.wasCutOff));
        long before = timers.letters.stream()
                .filter(other -> other.of().identity.equals(identity))
                .count();
        if (queue.deadLetters(Range.all().prefix(identity), 999).timers().size() < before) {
            assertTrue(mayRevive, () -> "A letter replaced " + live);
            Instant dueAt = queue.get(identity).orElseThrow().dueAt();
            assertFalse(dueAt.isAfter(world.now()), "A redriven letter is not due");
            timers.revive(letter, dueAt);
            if (live == null) {
                handles.remove(identity); // The manual leaves open whether one from before the death still cancels.
            }
        } else {
            assertFalse(mustRevive, () -> "A letter stayed dead beside " + live);
        }
    }
}
