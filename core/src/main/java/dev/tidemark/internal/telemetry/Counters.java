package dev.tidemark.internal.telemetry;

import java.util.List;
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

    public void reset() {
        List.of(commits, pagesRead, pagesWritten, logBytesWritten, syncs, flushes)
                .forEach(LongAdder::reset);
    }
}
