package dev.tidemark.work.shared;

import dev.tidemark.FencedException;
import dev.tidemark.Owner;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import dev.tidemark.batch.Batches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a workflow's transactions: through its owner if it has one, and straight on the store if not. */
public record WorkflowCommitter(Store store, @Nullable Owner owner) {
    public <T> T compute(Function<Transaction, T> body) {
        Owner actor = owner;
        // Through the store, so that an owner of another store is refused.
        return store.compute(actor == null ? body : tx -> actor.computeIn(tx, body));
    }

    public void write(Consumer<Transaction> body) {
        compute(tx -> {
            body.accept(tx);
            return true;
        });
    }

    /** Throws {@link FencedException} if a write to the name would. It does not wait for the writer. */
    public void checkMayWrite(String name) {
        if (owner != null && !owner.isCurrent()) {
            throw new FencedException("Epoch " + owner.epoch() + " of the owner '" + owner.name() + "' is over");
        }
        String guard = store.guardOf(name).orElse(null);
        if (guard != null && (owner == null || !guard.equals(owner.name()))) {
            throw new FencedException(
                    "'" + name + "' is guarded by the owner '" + guard + "', and only that owner may change it");
        }
    }

    /** For a body that may run again after a rollback: a commit that a full disk refuses may fit the second time. */
    public <T> T computeOrRetry(Function<Transaction, T> body) {
        return Batches.shrinkToFit(1, size -> compute(body));
    }

    /** Commits a workflow's own records, and none of the user's writes. */
    public <T> T keepBooks(Function<Transaction, T> body) {
        return computeOrRetry(tx -> tx.asBookkeeping(() -> body.apply(tx)));
    }

    public static void keepBooksIn(Transaction tx, Runnable writes) {
        tx.asBookkeeping(() -> {
            writes.run();
            return true;
        });
    }

    /** For records that the work can go on without, once bookkeeping has used up its share of the reserve. */
    public boolean keepBooksIfRoom(Consumer<Transaction> body) {
        return writeIfRoom(tx -> keepBooksIn(tx, () -> body.accept(tx)));
    }

    /** Returns whether there was room. */
    public boolean writeIfRoom(Consumer<Transaction> body) {
        return writeEach(List.of(body), (tx, only) -> only.accept(tx), new HashMap<>())
                .isEmpty();
    }

    /**
     * Writes the items in order, in as few commits as a full disk and the failures of handlers' writes allow.
     *
     * @param refused gets each item that could not be written, with the reason, before the next is tried; and is returned
     */
    public <T> Map<T, Throwable> writeEach(List<T> items, BiConsumer<Transaction, T> write, Map<T, Throwable> refused) {
        int most = items.size();
        for (int from = 0; from < items.size(); from += most) {
            List<T> rest = items.subList(from, items.size());
            try {
                most = Batches.shrinkToFit(
                        Math.min(2 * most, rest.size()), Ending.WritesFailed.class::isInstance, size -> {
                            write(tx -> rest.subList(0, size).forEach(item -> write.accept(tx, item)));
                            return size;
                        });
            } catch (StoreFullException | Ending.WritesFailed e) {
                refused.put(rest.get(0), e instanceof Ending.WritesFailed writes ? writes.failure() : e);
                most = 1;
            }
        }
        // The other items may have made room by now.
        for (T item : List.copyOf(refused.keySet())) {
            if (items.size() > 1 && refused.get(item) instanceof StoreFullException) {
                refused.remove(item);
                writeEach(List.of(item), write, refused);
            }
        }
        return refused;
    }
}
