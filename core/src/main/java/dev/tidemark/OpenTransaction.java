package dev.tidemark;

import dev.tidemark.internal.engine.HeldTransaction;
import dev.tidemark.internal.engine.WriteTransaction;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A transaction that stays open until it is committed or closed, for callers whose commit does not end a block of code.
 * Any thread may use it and its handles. Other writers wait until it ends, and readers see none of it until it commits.
 *
 * <pre>{@code
 * try (OpenTransaction tx = store.begin()) {
 *   tx.index("results").put(key, value);
 *   tx.commit();
 * }
 * }</pre>
 */
public final class OpenTransaction implements Transaction, AutoCloseable {
    private final HeldTransaction held;
    private final Options options;

    OpenTransaction(HeldTransaction held, Options options) {
        this.held = held;
        this.options = options;
    }

    @Override
    public Index index(String name) {
        return new OpenIndex(held.call(transaction -> Schema.existing(transaction.catalog(), name)));
    }

    @Override
    public Index index(String name, Column... columns) {
        return new OpenIndex(held.call(transaction -> Schema.create(transaction, name, columns)));
    }

    @Override
    public Cursor cursor(String indexName, Range range) {
        return new Cursor(new TransactionCursor(held::call, indexName, range), range);
    }

    @Override
    public Watermark watermark(String name) {
        call(tx -> tx.watermark(name));
        return new ForwardingWatermark(() -> held.call(WriteTransaction::catalog), held::call, name);
    }

    @Override
    public boolean dropIndex(String name) {
        return call(tx -> tx.dropIndex(name));
    }

    @Override
    public void renameIndex(String name, String newName) {
        call(RunningTransaction.withResult(tx -> tx.renameIndex(name, newName)));
    }

    @Override
    public boolean hasIndex(String name) {
        return call(tx -> tx.hasIndex(name));
    }

    @Override
    public List<String> indexNames() {
        return call(Transaction::indexNames);
    }

    @Override
    @SuppressWarnings("exports") // Callers do not need JSpecify.
    public <T extends @Nullable Object> T asBookkeeping(Supplier<T> body) {
        return call(tx -> tx.asBookkeeping(body));
    }

    /**
     * Commits, as durably as the store's options say. The transaction ends whether or not this succeeds.
     *
     * @throws IllegalStateException if it has ended, or one of its writes failed; nothing was changed
     * @throws StoreFullException if the disk is full; nothing was changed
     * @throws OutcomeUnknownException if a sync failed; reopen the store to find out
     */
    public void commit() {
        held.commit();
    }

    /** Rolls back, unless the transaction has ended. Closing its store does the same. */
    @Override
    public void close() {
        held.rollBack();
    }

    <T extends @Nullable Object> T call(Function<Transaction, T> body) {
        return held.call(transaction -> body.apply(new RunningTransaction(transaction, options)));
    }

    private final class OpenIndex extends ForwardingIndex {
        OpenIndex(Schema schema) {
            super(schema, options);
        }

        @Override
        <T> T read(Read<T> read) {
            return held.call(transaction -> new TransactionIndex(transaction, schema, options).read(read));
        }

        @Override
        <T> T write(Function<Index, T> change) {
            return held.call(transaction -> change.apply(new TransactionIndex(transaction, schema, options)));
        }
    }
}
