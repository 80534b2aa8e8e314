package dev.tidemark.kafka;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import java.time.Duration;
import java.time.Instant;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs a step on the wall clock when there is work for it. Kafka commits after every punctuation, so a punctuator that ran
 * all the time would keep an idle application writing to the broker. This one ticks while work is at most a tick away, and
 * otherwise sleeps until the work is due.
 */
final class Alarm {
    static final long NEVER = Long.MAX_VALUE;
    private static final Duration TICK = Duration.ofMillis(100);

    /** Beyond this many wake-ups, each new one halves the wait. So timers that are set ever earlier add few. */
    private static final int MAX_EXACT_WAKE_UPS = 16;

    private final ProcessingContext context;
    private final Executor asProcessor;
    private final LongConsumer step;
    private final LongSupplier nextWorkAt;

    /** One is not cancelled when an earlier one is added, since Kafka would keep it until its time all the same. */
    private final TreeMap<Long, Cancellable> wakeUps = new TreeMap<>();

    private @Nullable Cancellable ticker;
    private boolean isStepping;
    private long lastStepAt;

    /** @param nextWorkAt asked after each step. It may answer too early, but not too late. */
    Alarm(ProcessingContext context, Executor asProcessor, LongConsumer step, LongSupplier nextWorkAt) {
        this.context = context;
        this.asProcessor = asProcessor;
        this.step = step;
        this.nextWorkAt = nextWorkAt;
    }

    /** Makes sure of a step within one tick. */
    void tick() {
        if (ticker == null) {
            asProcessor.execute(() -> ticker = context.schedule(TICK, WALL_CLOCK_TIME, this::ring));
        }
    }

    /** Makes sure of a step by that time, or within one tick after it. */
    void wakeBy(long time) {
        long earliest = wakeUps.isEmpty() ? NEVER : wakeUps.firstKey();
        if (ticker != null || isStepping || time >= earliest) {
            return;
        }
        long latest = wakeUps.size() < MAX_EXACT_WAKE_UPS ? NEVER : lastStepAt + (earliest - lastStepAt) / 2;
        long at = Math.max(0, Math.min(time, latest));
        if (at < earliest) {
            asProcessor.execute(() ->
                    wakeUps.put(at, context.schedule(Instant.ofEpochMilli(at), TICK, WALL_CLOCK_TIME, now -> {
                        Cancellable self = wakeUps.remove(at);
                        if (self != null) {
                            self.cancel();
                        }
                        ring(now);
                    })));
        }
    }

    private void ring(long now) {
        lastStepAt = now;
        isStepping = true;
        try {
            step.accept(now);
        } finally { // The application may skip a handler's failure.
            isStepping = false;
            long next = nextWorkAt.getAsLong();
            if (next <= now + TICK.toMillis()) {
                tick();
            } else {
                stopTicking();
                wakeBy(next);
            }
        }
    }

    private void stopTicking() {
        if (ticker != null) {
            ticker.cancel();
            ticker = null;
        }
    }
}
