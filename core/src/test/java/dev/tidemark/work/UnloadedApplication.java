package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Instant.EPOCH;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.map.ExpiringMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Hands a store each kind of function that it keeps. {@link WorkerExitTest} loads it with a class loader of its own. */
public final class UnloadedApplication implements Consumer<Store> {
    @Override
    public void accept(Store store) {
        try (store) {
            ExpiringMap.open(store, "m", KeyCodec.int64(), ValueCodec.text(), () -> EPOCH);
            TimerQueue timers = TimerQueue.open(store, "q", Column.int64("n"));
            timers.repeat(Key.of(1), after -> after.plusSeconds(timers.name().length()), new byte[0], EPOCH);
            try (Worker worker = Worker.on(timers)
                    .withTimeout(ofHours(1))
                    .withListener(ended -> {})
                    .start(timer -> Outcome.DONE)) {
                while (worker.done() == 0) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
    }
}
