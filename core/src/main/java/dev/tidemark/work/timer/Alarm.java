package dev.tidemark.work.timer;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Wakes a queue's worker when a timer is scheduled for before it meant to wake. The time is set and compared inside
 * transactions, and the worker looks in one, so it neither misses a timer nor looks before the timer is committed.
 */
public final class Alarm {
    private final AtomicReference<@Nullable Runnable> worker = new AtomicReference<>();
    private volatile Instant wakesAt = Instant.MIN;

    /** Returns false if the queue has a worker already. */
    public boolean attach(Runnable wake) {
        return worker.compareAndSet(null, wake);
    }

    public void detach() {
        worker.set(null);
    }

    public void set(Instant time) {
        wakesAt = time;
    }

    public Instant wakesAt() {
        return wakesAt;
    }

    public void scheduled(Instant dueAt) {
        if (dueAt.isBefore(wakesAt)) {
            ring();
        }
    }

    public void ring() {
        Runnable wake = worker.get();
        if (wake != null) {
            wake.run();
        }
    }
}
