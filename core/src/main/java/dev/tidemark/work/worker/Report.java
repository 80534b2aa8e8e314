package dev.tidemark.work.worker;

import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.timer.Lifecycle;

/** An attempt's ending, on its way from the thread that saw it, through the one that commits, to the listener. */
public final class Report {
    public final Attempt attempt;
    public final Lifecycle.End end;
    public final long tookNanos;
    final long postedNanos = System.nanoTime();
    /** What became of the timer, once this is committed. */
    public Lifecycle.Result result = Lifecycle.Result.IGNORED;

    public Report(Attempt attempt, Lifecycle.End end, long tookNanos) {
        this.attempt = attempt;
        this.end = end;
        this.tookNanos = tookNanos;
    }

    /** The same report, once its writes have thrown. That is no second failure of an attempt that has been counted. */
    Report withFailure(Throwable cause) {
        Ending failure = end.retry().judge(Ending.failed(cause));
        Ending ending = end.isLate() ? failure.as(Ending.Kind.SKIPPED) : failure;
        return new Report(
                attempt,
                new Lifecycle.End(end.attempted(), ending, end.isLate(), end.now(), end.nextOccurrence(), end.retry()),
                tookNanos);
    }
}
