package dev.tidemark.kafka;

import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;

/**
 * How long one step of firing may take. A stream thread runs a step for each of its tasks before it polls or commits
 * again, so those that are behind share one allowance. A fixed time for each would let 200 tasks outlast a transaction.
 */
final class StepBudget {
    static final Duration ALLOWANCE = Duration.ofMillis(250);

    /** Weak, since nothing tells timers that their task has closed. */
    private static final ThreadLocal<Set<StepBudget>> BEHIND =
            ThreadLocal.withInitial(() -> Collections.newSetFromMap(new WeakHashMap<>()));

    private final LongSupplier nanoTime;
    private boolean behind;

    StepBudget(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** Returns the step's deadline. It counts as behind until {@link #caughtUp}. */
    long begin() {
        Set<StepBudget> sharers = BEHIND.get();
        sharers.add(this);
        behind = true;
        return nanoTime.getAsLong() + ALLOWANCE.toNanos() / sharers.size();
    }

    boolean passed(long deadline) {
        return nanoTime.getAsLong() - deadline >= 0;
    }

    boolean isBehind() {
        return behind;
    }

    void caughtUp() {
        if (behind) {
            BEHIND.get().remove(this);
            behind = false;
        }
    }
}
