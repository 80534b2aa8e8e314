package dev.tidemark.work.worker;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.Store;
import dev.tidemark.work.timer.Lifecycle;
import dev.tidemark.work.timer.Timer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the timers that may have killed the process apart from all others, so that a crash is blamed on its cause alone.
 * They go in groups, which double in size while the process survives. A group waits only so long for the running
 * handlers to end, and the other timers only so long for it. A store has one group at a time, since a killer in one
 * queue makes suspects in all.
 */
final class Quarantine {
    private static final long PATIENCE_NANOS = SECONDS.toNanos(5);
    private static final long LONGEST_NANOS = SECONDS.toNanos(60);
    /** Before their last crash, this many go alone first, so that a killer among as many costs no crash more. */
    private static final int LAST_CHANCES_ALONE = 8;

    /** The store's attachment, which holds the quarantine that has a group. It is taken under the writer's lock. */
    private record Floor(AtomicReference<@Nullable Quarantine> holder) {}

    private final AtomicReference<@Nullable Quarantine> floor;
    private final LongSupplier nanoTime;
    private final Set<Attempt> group = new HashSet<>();
    /** How many timers have been cleared, by their count of crashes. */
    private final Map<Long, Integer> cleared = new HashMap<>();

    private long endsAtNanos;
    private long waitingSinceNanos;
    private boolean isWaiting;
    private boolean hasAsked;

    Quarantine(Store store, LongSupplier nanoTime) {
        this.floor = store.attachment(Floor.class, () -> new Floor(new AtomicReference<>()))
                .holder();
        this.nanoTime = nanoTime;
    }

    static long crashes(Timer timer) {
        return timer.history().attempts().crashes();
    }

    boolean isUnderWay() {
        return !group.isEmpty();
    }

    /** Whether timers are being held back, so that the worker must look again though nothing happens. */
    boolean holdsOthersBack() {
        return hasAsked || isUnderWay();
    }

    void beforeChoosing() {
        hasAsked = false;
    }

    /** The process has survived this attempt. */
    void clear(Attempt attempt) {
        if (group.remove(attempt)) {
            cleared.merge(crashes(attempt.timer), 1, Integer::sum);
        }
    }

    /** Whether another queue has a group, so that a suspect must be passed over for now. */
    boolean isElsewhere() {
        hasAsked = true;
        Quarantine holder = floor.get();
        return holder != null && !holder.equals(this);
    }

    /** Returns how many timers with this count of crashes may start as a group, which is 0 while it must wait. */
    int begin(long crashes, int othersRunning) {
        waitingSinceNanos = isWaiting ? waitingSinceNanos : nanoTime.getAsLong();
        isWaiting = othersRunning > 0 && nanoTime.getAsLong() - waitingSinceNanos < PATIENCE_NANOS;
        if (isWaiting) {
            return 0;
        }
        floor.set(this);
        // It doubles from the third crash on, to catch a handler that is slow to kill.
        endsAtNanos =
                nanoTime.getAsLong() + Math.min(LONGEST_NANOS, PATIENCE_NANOS << Math.min(4, Math.max(0, crashes - 2)));
        int alone = crashes + 1 >= Lifecycle.CRASHES_TO_GIVE_UP ? LAST_CHANCES_ALONE : 0;
        return Math.max(1, cleared.getOrDefault(crashes, 0) + 1 - alone);
    }

    void afterChoosing(List<Attempt> suspects) {
        group.addAll(suspects);
        isWaiting &= hasAsked;
        endIfEmpty();
    }

    private void endIfEmpty() {
        if (group.isEmpty()) {
            end();
        }
    }

    /** Ends a group whose time is up, and returns its attempts that are still running. */
    List<Attempt> endIfOutlived() {
        List<Attempt> outlived = nanoTime.getAsLong() - endsAtNanos >= 0 ? List.copyOf(group) : List.of();
        outlived.forEach(this::clear);
        endIfEmpty();
        return outlived;
    }

    void end() {
        floor.compareAndSet(this, null);
    }
}
