package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.RowWatch;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Ending;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** One call of a parent's handler. It notices when someone else writes the parent's row meanwhile. */
public final class ParentTurn {
    private final Key key;
    private final BackfillProgress progress;
    private final BooleanSupplier shouldYield;
    private final Optional<RowWatch> row;
    private volatile boolean hasEnded;
    private volatile boolean wasSaveRefused;
    private volatile boolean hasAdvanced;

    public ParentTurn(Key key, BackfillProgress progress, BooleanSupplier shouldYield) {
        this.key = key;
        this.progress = progress;
        this.shouldYield = shouldYield;
        this.row = progress.source().watch(progress.committer().store(), key);
    }

    public Key key() {
        return key;
    }

    public Optional<Key> position() {
        return progress.position(key);
    }

    public void save(Key position, Consumer<Transaction> writes) {
        if (hasEnded) {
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

    Ending handleWith(Function<ParentTurn, Ending> handler) {
        Ending ending = asOwnWork(() -> handler.apply(this));
        hasEnded = true;
        // After a refused save the handler did not fail, and its commit will find the parent superseded.
        return wasSaveRefused && ending.cause() instanceof Exception ? Ending.of(Ending.Kind.DONE, "") : ending;
    }

    /** What this thread commits during the work does not supersede the parent. */
    private <T> T asOwnWork(RowWatch.Work<T, RuntimeException> work) {
        return row.isPresent() ? row.get().call(work) : work.run();
    }

    /** Whether someone else has rewritten or deleted the parent's row in this turn. Ask inside a transaction. */
    public boolean isSuperseded() {
        return row.isPresent() && row.get().isChanged();
    }

    public boolean shouldYield() {
        return shouldYield.getAsBoolean();
    }

    boolean hasAdvanced() {
        return hasAdvanced;
    }
}
