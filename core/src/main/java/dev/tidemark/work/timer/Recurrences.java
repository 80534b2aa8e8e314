package dev.tidemark.work.timer;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Key;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.shared.Rows;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds a timer's next occurrence. As a store's attachment, it keeps the rules that are functions and cannot be stored. */
final class Recurrences {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");

    private final Map<Of, Rule> functions = new ConcurrentHashMap<>();
    private int pruneAtSize;

    private record Of(TimerRows queue, Key identity) {
        boolean recurs(Transaction tx) {
            boolean isThere = tx.hasIndex(queue.lookup()) && Rows.has(tx.index(queue.lookup()), identity);
            Timer timer = isThere ? queue.peek(tx, identity) : null;
            return timer != null && timer.history().recurs();
        }
    }

    /** Keeps a function, and now and then lets go of those whose timers have gone. */
    void register(Transaction tx, TimerRows queue, Key identity, Rule rule) {
        if (functions.size() >= pruneAtSize) {
            functions.keySet().removeIf(of -> !of.recurs(tx));
            pruneAtSize = Math.max(64, 2 * functions.size());
        }
        if (!rule.isStoredWhole()) {
            functions.put(new Of(queue, identity), rule);
        }
    }

    /**
     * The occurrence after this one, passing over all that were missed. It is {@link Instant#MAX} if there is none, and a
     * recurring timer waits there for {@code repeat}. This runs the user's code, so call it outside a transaction.
     */
    Instant next(TimerRows queue, Timer timer, Instant now) {
        if (!timer.history().recurs()) {
            return Instant.MAX;
        }
        Instant occurrence = timer.history().firstDueAt();
        if (timer.dueAt().isBefore(occurrence) && now.isBefore(occurrence)) {
            return occurrence; // An extra run, by runNow.
        }
        Instant after = now.isAfter(occurrence) ? now : occurrence;
        String[] words = timer.history().rule().split(" ", -1);
        try {
            return switch (words[0]) {
                case "every" -> {
                    Duration period = Duration.parse(words[1]);
                    yield occurrence.plus(period.multipliedBy(
                            Duration.between(occurrence, after).dividedBy(period) + 1));
                }
                case "daily" ->
                    Rule.daily(LocalTime.parse(words[1]), ZoneId.of(words[2])).next(after);
                default ->
                    requireNonNull(functions.get(new Of(queue, timer.identity())), "It has not been registered")
                            .next(after);
            };
        } catch (Throwable e) {
            LOG.log(
                    Level.WARNING,
                    "The recurrence of " + timer.identity()
                            + " gave no next time, so after this occurrence it waits for TimerQueue.repeat:  "
                            + Ending.failed(e).error());
            return Instant.MAX;
        }
    }
}
