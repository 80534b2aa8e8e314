package dev.tidemark.work;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Clears the floor for a timer that one more crash would make a dead letter, so that a crash convicts the timer that
 * caused it and none of its neighbours. It waits only so long for the others to end, and they only so long for it.
 */
final class LastChances {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Predicate<ScheduledTimer> isLastChance;
    private @Nullable Attempt underWay;
    private boolean isWaiting;
    private boolean askedThisRound;
    private long waitingSinceNanos;

    LastChances(Predicate<ScheduledTimer> isLastChance) {
        this.isLastChance = isLastChance;
    }

    boolean appliesTo(ScheduledTimer timer) {
        return isLastChance.test(timer);
    }

    boolean isUnderWay() {
        return underWay != null;
    }

    boolean hasTheFloor() {
        return underWay != null && System.nanoTime() - underWay.chosenNanos < PATIENCE_NANOS;
    }

    /** Whether timers are being held back, so that the worker must look again though nothing happens. */
    boolean holdsOthersBack() {
        return isWaiting || hasTheFloor();
    }

    boolean mayBegin(int othersRunning) {
        askedThisRound = true;
        if (!isWaiting) {
            isWaiting = true;
            waitingSinceNanos = System.nanoTime();
        }
        return othersRunning == 0 || System.nanoTime() - waitingSinceNanos >= PATIENCE_NANOS;
    }

    void ended(List<Attempt> attempts) {
        if (attempts.stream().anyMatch(attempt -> attempt.isLastChance)) {
            underWay = null;
        }
    }

    void began(List<Attempt> attempts) {
        isWaiting &= askedThisRound;
        askedThisRound = false;
        for (Attempt attempt : attempts) {
            if (attempt.isLastChance) {
                underWay = attempt;
                isWaiting = false;
            }
        }
    }
}
