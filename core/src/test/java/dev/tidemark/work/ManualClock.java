package dev.tidemark.work;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** Stands at the epoch until a test moves it. */
final class ManualClock extends Clock {
    private volatile Instant now = Instant.EPOCH;
    private final AtomicLong readings = new AtomicLong();

    void set(Instant time) {
        now = time;
    }

    void advance(Duration by) {
        set(now.plus(by));
    }

    long readings() {
        return readings.get();
    }

    @Override
    public Instant instant() {
        readings.incrementAndGet();
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }
}
