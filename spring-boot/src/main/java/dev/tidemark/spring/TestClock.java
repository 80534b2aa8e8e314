package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.atomic.AtomicReference;

/** The system's clock, which a test can put forward. It is the {@code Clock} bean when the store is in memory. */
public final class TestClock extends Clock {
    private final AtomicReference<Duration> ahead;
    private final ZoneId zone;

    /** A clock that starts at the system's time, in its zone. */
    public TestClock() {
        this(new AtomicReference<>(Duration.ZERO), ZoneId.systemDefault());
    }

    private TestClock(AtomicReference<Duration> ahead, ZoneId zone) {
        this.ahead = ahead;
        this.zone = zone;
    }

    /** Puts it forward, for good. */
    public void advance(Duration time) {
        ahead.accumulateAndGet(requireNonNull(time, "time"), Duration::plus);
    }

    @Override
    public Instant instant() {
        return Instant.now().plus(ahead.get());
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return new TestClock(ahead, requireNonNull(zone, "zone"));
    }
}
