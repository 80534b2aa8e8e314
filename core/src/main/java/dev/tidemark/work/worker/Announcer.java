package dev.tidemark.work.worker;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.timer.Lifecycle.Result;
import dev.tidemark.work.timer.Timer;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts what has been committed, and tells the log and the listener. Those run the user's code, each on its executor. */
final class Announcer {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");

    private final String queueName;
    private final WorkerSettings settings;
    private final Map<Result, LongAdder> counts;
    private final Executor logs;
    private final Executor listens;
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();

    Announcer(
            String queueName, WorkerSettings settings, Map<Result, LongAdder> counts, Executor logs, Executor listens) {
        this.queueName = queueName;
        this.settings = settings;
        this.counts = counts;
        this.logs = logs;
        this.listens = listens;
    }

    /** On the handler's thread. */
    void started(Timer timer) {
        settings.listeners.forEach(listener -> listen(() -> listener.onStart().accept(timer)));
    }

    void ended(Report report) {
        Result result = report.result;
        Ending ending = report.end.ending();
        boolean isSkipped = ending.kind() == Ending.Kind.SKIPPED;
        boolean hasReturned = ending.error().isEmpty() || (ending.kind() == Ending.Kind.DEAD && ending.cause() == null);
        if (!settings.listeners.isEmpty() && !isSkipped && result != Result.IGNORED) {
            List<Runnable> calls = settings.listeners.stream()
                    .map(listener -> listener.onEnd().apply(report))
                    .toList();
            try {
                listens.execute(() -> calls.forEach(this::listen));
            } catch (RejectedExecutionException | OutOfMemoryError e) { // There may be no thread to be had.
                warnOnce("has a listener that cannot keep up, and leaves out calls to it", null);
            }
        }
        if (result == Result.RETRIED) {
            log(Level.WARNING, report, "will be tried again");
        } else if (result == Result.DEAD) {
            log(Level.ERROR, report, "is now a dead letter");
        } else if (result == Result.DONE && report.end.isLate()) {
            log(Level.INFO, report, "is done after all");
        } else if (result == Result.SUPERSEDED && ending.writes() != null) {
            log(Level.WARNING, report, "has been cancelled or replaced, so the writes are left out");
        } else if (ending.cause() != null) {
            log(
                    Level.WARNING,
                    report,
                    result == Result.SUPERSEDED ? "has been cancelled or replaced" : "stays as its timeout left it");
        }
        if (result != Result.SUPERSEDED || (hasReturned && !isSkipped)) {
            requireNonNull(counts.get(result)).increment();
        }
    }

    /** On the handler's thread, since the worker's own have ended. */
    void cameTooLate(Report report) {
        if (report.end.ending().isDone() || report.end.ending().writes() != null) {
            LOG.log(
                    Level.WARNING,
                    describe(report) + " after its worker had stopped. That and its writes are left out");
        }
    }

    private void listen(Runnable listener) {
        try {
            listener.run();
        } catch (Throwable e) {
            warnOnce("has a listener that throws", e);
        }
    }

    private void log(Level level, Report report, String fate) {
        log(level, describe(report) + ". The timer " + fate, report.end.ending().cause());
    }

    private String describe(Report report) {
        Timer timer = report.end.attempted();
        Ending ending = report.end.ending();
        return "Attempt " + (timer.history().attempts().ended() + 1) + " of timer " + timer.identity() + " in '"
                + queueName + "' ended with " + (ending.error().isEmpty() ? ending.kind() : ending.error());
    }

    void warnOnce(String what, @Nullable Throwable cause) {
        if (warnedOf.add(what)) {
            log(Level.WARNING, "The worker of '" + queueName + "' " + what, cause);
        }
    }

    void log(Level level, String message, @Nullable Throwable cause) {
        try {
            logs.execute(() -> {
                try {
                    LOG.log(level, message, cause);
                } catch (Throwable unprintable) { // The cause's own methods can throw.
                    LOG.log(level, message);
                }
            });
        } catch (RuntimeException | Error e) {
            // A log that is stuck or broken must not stop the work.
        }
    }
}
