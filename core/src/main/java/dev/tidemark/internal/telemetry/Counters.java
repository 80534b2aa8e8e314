package dev.tidemark.internal.telemetry;

import java.util.concurrent.atomic.LongAdder;

/** The work done since a store was opened. */
public record Counters(
        LongAdder commits,
        LongAdder pagesRead,
        LongAdder pagesWritten,
        LongAdder logBytesWritten,
        LongAdder syncs,
        LongAdder flushes) {

    public Counters() {
        this(new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());
    }
}
