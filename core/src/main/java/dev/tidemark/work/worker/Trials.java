package dev.tidemark.work.worker;

import dev.tidemark.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Clears the floor for a timer that is suspected of killing the process, so that a crash convicts the timer that caused
 * it and none of its neighbours. It waits only so long for the others to end, and they only so long for it. A store has
 * one trial at a time, since a killer in one queue makes suspects in all.
 */
final class Trials {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final Map<Store, AtomicReference<@Nullable Object>> FLOORS = new WeakHashMap<>();

    /** Taken under the writer's lock. It holds a token, since an attempt leads back to the store. */
    private final AtomicReference<@Nullable Object> floor;

    private final Object token = new Object();
    private final LongSupplier nanoTime;
    private @Nullable Attempt underWay;
    private long endsAtNanos;
    private boolean isWaiting;
    private boolean askedThisRound;
    private boolean hasPassedOver;
    private long waitingSinceNanos;

    Trials(Store store, LongSupplier nanoTime) {
        synchronized (FLOORS) {
            this.floor = FLOORS.computeIfAbsent(store, unused -> new AtomicReference<>());
        }
        this.nanoTime = nanoTime;
    }

    boolean isUnderWay() {
        return underWay != null;
    }

    /** Whether timers are being held back, so that the worker must look again though nothing happens. */
    boolean holdsOthersBack() {
        return isWaiting || hasPassedOver || isUnderWay();
    }

    /** Whether another queue has a trial, so that a suspect must be passed over for now. */
    boolean mustPassOver() {
        Object holder = floor.get();
        boolean isTaken = holder != null && !holder.equals(token);
        hasPassedOver |= isTaken;
        return isTaken;
    }

    boolean mayBegin(int othersRunning) {
        askedThisRound = true;
        if (!isWaiting) {
            isWaiting = true;
            waitingSinceNanos = nanoTime.getAsLong();
        }
        boolean may = othersRunning == 0 || nanoTime.getAsLong() - waitingSinceNanos >= PATIENCE_NANOS;
        if (may) {
            floor.set(token);
        }
        return may;
    }

    void beforeRound(List<Attempt> ended) {
        hasPassedOver = false;
        if (ended.stream().anyMatch(attempt -> attempt.equals(underWay))) {
            underWay = null;
        }
    }

    void afterRound(List<Attempt> begun) {
        isWaiting &= askedThisRound;
        askedThisRound = false;
        for (Attempt attempt : begun) {
            if (attempt.isOnTrial) {
                underWay = attempt;
                isWaiting = false;
                endsAtNanos = nanoTime.getAsLong()
                        + lengthNanos(attempt.timer.history().crashes());
            }
        }
        if (underWay == null) {
            end();
        }
    }

    /** Doubles from the third crash on, to catch a handler that is slow to kill. */
    private static long lengthNanos(long crashes) {
        return (long) Math.min((double) LONGEST_NANOS, PATIENCE_NANOS * Math.pow(2, (double) Math.max(0, crashes - 2)));
    }

    /** The attempt that has outlived its trial, if one has. */
    Optional<Attempt> outlived() {
        return Optional.ofNullable(underWay).filter(attempt -> nanoTime.getAsLong() - endsAtNanos >= 0);
    }

    void end() {
        underWay = null;
        floor.compareAndSet(token, null);
    }
}
