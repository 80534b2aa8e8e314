package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Key;
import dev.tidemark.RowWatch;
import dev.tidemark.Transaction;
import dev.tidemark.work.backfill.BackfillProgress;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One parent's turn in a {@link Backfill}. A parent with many children can save its place among them.
 *
 * <pre>{@code
 * for (Key child : childrenAfter(parent.key(), parent.position())) {
 *     if (parent.shouldYield()) return Outcome.KEEP;
 *     parent.save(child, tx -> migrate(tx, child));
 * }
 * return Outcome.DONE;
 * }</pre>
 */
public final class Parent {
    private final Key key;
    private final BackfillProgress progress;
    private final BooleanSupplier shouldYield;
    private final Optional<RowWatch> row;
    private volatile boolean turnEnded;
    private volatile boolean wasSaveRefused;
    private volatile boolean hasAdvanced;

    public Parent(Key key, BackfillProgress progress, BooleanSupplier shouldYield) {
        this.key = key;
        this.progress = progress;
        this.shouldYield = shouldYield;
        this.row = progress.source().watch(progress.committer().store(), key);
    }

    /** The parent's key. */
    public Key key() {
        return key;
    }

    /** The position last saved for this parent, in this turn or an earlier one. */
    public Optional<Key> position() {
        return progress.position(key);
    }

    /** Commits a position inside this parent. It is kept, and the parent is offered, until the parent is done. */
    public void save(Key position) {
        save(position, tx -> {});
    }

    /**
     * Commits a position and the writes that it stands for, both or neither. The writes may be run again after a
     * rollback, so let them touch nothing but the transaction.
     *
     * @throws IllegalStateException if the handler has returned; or if meanwhile the parent was finished, the job was
     *     reset, or someone else rewrote or deleted the parent's row. Let it end the handler.
     */
    public void save(Key position, Consumer<Transaction> writes) {
        requireNonNull(position, "position");
        requireNonNull(writes, "writes");
        if (turnEnded) {
            throw new IllegalStateException("The turn of parent " + key + " has ended. Save inside the handler");
        }
        Consumer<Transaction> unlessSuperseded = tx -> {
            if (isSuperseded()) {
                wasSaveRefused = true;
                throw new IllegalStateException("The row of parent " + key + " was rewritten or deleted meanwhile");
            }
            writes.accept(tx);
        };
        if (asOwnWork(() -> progress.savePosition(key, position, unlessSuperseded))) {
            hasAdvanced = true;
        }
    }

    /** Runs the handler, which is the whole of the turn. */
    public Outcome handleWith(Handler<Parent> handler) throws Exception {
        try {
            return asOwnWork(() -> Outcome.of(handler, this));
        } catch (Exception e) {
            if (!wasSaveRefused) {
                throw e;
            }
            return Outcome.DONE; // The handler did not fail, and its commit will find the parent superseded.
        } finally {
            turnEnded = true;
        }
    }

    /** What this thread commits during the work does not supersede the parent. */
    private <T, E extends Exception> T asOwnWork(RowWatch.Work<T, E> work) throws E {
        return row.isPresent() ? row.get().call(work) : work.run();
    }

    /** Whether someone else has rewritten or deleted the parent's row in this turn. Ask inside a transaction. */
    public boolean isSuperseded() {
        return row.isPresent() && row.get().isChanged();
    }

    /** Whether the slice is out of time or stopping, so that a long parent should save and return {@code KEEP}. */
    public boolean shouldYield() {
        return shouldYield.getAsBoolean();
    }

    public boolean hasAdvanced() {
        return hasAdvanced;
    }

    @Override
    public String toString() {
        return "Parent " + key;
    }
}
