package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Handler} decided, and the writes that commit with that decision.
 *
 * <pre>{@code
 * drain.tick(Range.all(), 50, row -> Outcome.DONE.with(tx -> tx.index("sent").put(row.key(), row.value())));
 * }</pre>
 */
public final class Outcome {
    /** The work is finished: the row or timer is removed, or the parent is recorded as done. */
    public static final Outcome DONE = new Outcome(true, null, null, null);

    /** The work is not finished, and is offered again later. */
    public static final Outcome KEEP = new Outcome(false, null, null, null);

    private final boolean done;
    private final @Nullable Instant againAt;
    private final @Nullable Consumer<Transaction> writes;
    private final @Nullable Predicate<Transaction> settlement;

    private Outcome(
            boolean done,
            @Nullable Instant againAt,
            @Nullable Consumer<Transaction> writes,
            @Nullable Predicate<Transaction> settlement) {
        this.done = done;
        this.againAt = againAt;
        this.writes = writes;
        this.settlement = settlement;
    }

    /**
     * This run of a timer is finished, and the timer is scheduled anew with the same payload and no attempts. Only a
     * timer can be given a time: a drain's or a backfill's handler that returns this fails.
     */
    public static Outcome again(Instant dueAt) {
        return new Outcome(true, requireNonNull(dueAt, "dueAt"), null, null);
    }

    /**
     * Adds writes to the commit that records this outcome, so that both last or neither does. They are left out if the
     * work was finished, removed or rewritten meanwhile, so a repeated delivery never commits {@code DONE} writes
     * twice. They hold the writer lock and may be run again after a rollback: keep them short, and let them touch
     * nothing but the transaction.
     */
    public Outcome with(Consumer<Transaction> moreWrites) {
        requireNonNull(moreWrites, "writes");
        return new Outcome(done, againAt, writes == null ? moreWrites : writes.andThen(moreWrites), settlement);
    }

    /** Tells {@code DONE} and {@code again} from {@code KEEP}, with or without writes. */
    public boolean isDone() {
        return done;
    }

    /** Runs a handler of anything but timers. */
    public static <T> Outcome of(Handler<T> handler, T item) throws Exception {
        Outcome outcome = ofAny(handler, item);
        if (outcome.againAt != null) {
            throw new IllegalArgumentException("Only a timer's handler can return Outcome.again. Return Outcome.KEEP");
        }
        return outcome;
    }

    /** Runs a handler, leaving the thread interrupted if that is why it failed. */
    public static <T> Outcome ofAny(Handler<T> handler, T item) throws Exception {
        try {
            return requireNonNull(handler.handle(item), "The handler returned null, not Outcome.DONE or Outcome.KEEP");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw e;
        }
    }

    public boolean hasWrites() {
        return writes != null;
    }

    public Optional<Instant> againAt() {
        return Optional.ofNullable(againAt);
    }

    /** For a drain whose work can move to another row. The settlement applies the decision if the work is the same. */
    Outcome settledBy(Predicate<Transaction> ownSettlement) {
        return new Outcome(done, null, writes, ownSettlement);
    }

    /** Applies the decision, in the usual way unless it has its own. Returns false if the work has changed. */
    public boolean settle(Transaction tx, Predicate<Transaction> usual) {
        return (settlement == null ? usual : settlement).test(tx);
    }

    /** Runs the writes. What they throw, but for a full disk, is wrapped to tell it from a failure of the commit. */
    public void write(Transaction tx) {
        if (writes == null) {
            return;
        }
        try {
            writes.accept(tx);
        } catch (Throwable e) { // Other JVM languages throw checked exceptions freely.
            throw e instanceof StoreFullException full ? full : new WritesFailed(e);
        }
    }

    @Override
    public String toString() {
        String decision = againAt != null ? "again at " + againAt : done ? "DONE" : "KEEP";
        return decision + (writes == null ? "" : " with writes");
    }

    /** Carries a failure of a handler's writes out of the transaction that it rolls back. */
    public static final class WritesFailed extends RuntimeException {
        private static final long serialVersionUID = 1;

        private WritesFailed(Throwable cause) {
            super(cause);
        }

        public Throwable failure() {
            return requireNonNull(getCause());
        }
    }
}
