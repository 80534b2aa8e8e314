package dev.tidemark.work;

import dev.tidemark.FencedException;
import dev.tidemark.Owner;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a workflow's transactions: through its owner if it has one, and straight on the store if not. */
record WorkflowCommitter(Store store, @Nullable Owner owner) {
    <T> T compute(Function<Transaction, T> body) {
        return owner == null ? store.compute(body) : owner.compute(body);
    }

    void write(Consumer<Transaction> body) {
        if (owner == null) {
            store.write(body);
        } else {
            owner.write(body);
        }
    }

    /** Throws {@link FencedException} if a write to the name would. It does not wait for the writer. */
    void checkMayWrite(String name) {
        if (owner != null && !owner.isCurrent()) {
            throw new FencedException("Epoch " + owner.epoch() + " of the owner '" + owner.name() + "' is over");
        }
        String guard = store.guardOf(name).orElse(null);
        if (guard != null && (owner == null || !guard.equals(owner.name()))) {
            throw new FencedException(
                    "'" + name + "' is guarded by the owner '" + guard + "', and only that owner may change it");
        }
    }

    /** Tries twice, since the store changes its ways once it has found the disk full. */
    <T> T computeOnAnyDisk(Function<Transaction, T> body) {
        try {
            return compute(body);
        } catch (StoreFullException full) {
            return compute(body);
        }
    }

    /** For a write that can be done without. Returns whether there was room for it. */
    boolean writeIfRoom(Consumer<Transaction> body) {
        try {
            return computeOnAnyDisk(tx -> {
                body.accept(tx);
                return true;
            });
        } catch (StoreFullException full) {
            return false;
        }
    }

    /**
     * Writes the items in as few commits as a full disk and the failures of handlers' writes allow.
     *
     * @return the items that could not be written, with the reasons
     */
    <T> Map<T, Throwable> writeEach(List<T> items, BiConsumer<Transaction, T> write) {
        Map<T, Throwable> failures = new LinkedHashMap<>();
        writeInHalves(items, write, failures);
        // The others may have made room by now.
        for (T item : List.copyOf(failures.keySet())) {
            if (failures.get(item) instanceof StoreFullException) {
                failures.remove(item);
                writeInHalves(List.of(item), write, failures);
            }
        }
        return failures;
    }

    private <T> void writeInHalves(List<T> items, BiConsumer<Transaction, T> write, Map<T, Throwable> failures) {
        try {
            write(tx -> items.forEach(item -> write.accept(tx, item)));
        } catch (StoreFullException | Outcome.WritesFailed e) {
            if (items.size() == 1) {
                failures.put(items.get(0), e instanceof Outcome.WritesFailed writes ? writes.failure() : e);
            } else if (items.size() > 1) {
                writeInHalves(items.subList(0, items.size() / 2), write, failures);
                writeInHalves(items.subList(items.size() / 2, items.size()), write, failures);
            }
        }
    }
}
