package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.shared.Ending.Kind;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * What a {@link Handler} decided, and the writes that commit with that decision.
 *
 * <pre>{@code
 * drain.tick(Range.all(), 50, row -> Outcome.DONE.with(tx -> tx.index("sent").put(row.key(), row.value())));
 * }</pre>
 */
public final class Outcome {
    /** The work is finished: the row or timer is removed, or the parent is recorded as done. */
    public static final Outcome DONE = new Outcome(Ending.of(Kind.DONE, ""));

    /** The work is not finished, and is offered again later. */
    public static final Outcome KEEP = new Outcome(Ending.of(Kind.KEEP, ""));

    private final Ending ending;

    private Outcome(Ending ending) {
        this.ending = ending;
    }

    /**
     * This run of a timer is finished, and the timer is scheduled anew with the same payload and no attempts. Only a
     * timer can be given a time: a drain's or a backfill's handler that returns this fails.
     */
    public static Outcome again(Instant dueAt) {
        return new Outcome(new Ending(Kind.AGAIN, requireNonNull(dueAt, "dueAt"), "", null, null));
    }

    /**
     * The timer's work is not finished, and is due again at this time, as after HTTP 429. It keeps its id and its
     * failures, and this attempt is not one of them. Only a timer's handler can return this.
     */
    public static Outcome defer(Instant dueAt) {
        return new Outcome(new Ending(Kind.DEFER, requireNonNull(dueAt, "dueAt"), "", null, null));
    }

    /**
     * The timer has failed for good, and becomes a dead letter at once, with the first 500 characters of the reason as
     * its last error. Only a timer's handler can return this.
     */
    public static Outcome dead(String reason) {
        return new Outcome(Ending.of(Kind.DEAD, requireNonNull(reason, "reason")));
    }

    /**
     * Adds writes to the commit that records this outcome, so that both last or neither does. They are left out if the
     * work was finished, removed or rewritten meanwhile, so a repeated delivery never commits {@code DONE} writes
     * twice. They hold the writer lock and may be run again after a rollback: keep them short, and let them touch
     * nothing but the transaction.
     */
    public Outcome with(Consumer<Transaction> moreWrites) {
        requireNonNull(moreWrites, "moreWrites");
        Consumer<Transaction> writes = ending.writes();
        return new Outcome(ending.withWrites(writes == null ? moreWrites : writes.andThen(moreWrites)));
    }

    /** Tells {@code DONE} and {@code again} from the other outcomes, with or without writes. */
    public boolean isDone() {
        return ending.isDone();
    }

    /** Runs a handler, leaving the thread interrupted if that is why it failed. */
    static <T> Ending of(Handler<T> handler, T item) {
        try {
            return requireNonNull(handler.handle(item), "The handler returned null, not Outcome.DONE or Outcome.KEEP")
                    .ending;
        } catch (Throwable thrown) {
            if (thrown instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            return Ending.failed(thrown);
        }
    }

    /** Runs a handler of anything but timers. */
    static <T> Ending ofUntimed(Handler<T> handler, T item) {
        Ending ending = of(handler, item);
        return switch (ending.kind()) {
            case AGAIN, DEFER, DEAD ->
                Ending.failed(new IllegalArgumentException(
                        "Only a timer's handler can return Outcome.again, defer or dead. Return DONE or KEEP"));
            default -> ending;
        };
    }

    @Override
    public String toString() {
        String decision = switch (ending.kind()) {
            case AGAIN -> "again at " + ending.time();
            case DEFER -> "defer to " + ending.time();
            case DEAD -> "dead: " + ending.error();
            default -> ending.kind().name();
        };
        return decision + (ending.writes() == null ? "" : " with writes");
    }
}
