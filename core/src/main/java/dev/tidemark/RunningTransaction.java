package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.engine.WriteTransaction;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The public face of the engine's transaction. */
record RunningTransaction(WriteTransaction transaction, Options options) implements Transaction {
    /** A body that has no result, as one that has. */
    static Function<Transaction, Boolean> withResult(Consumer<Transaction> body) {
        requireNonNull(body, "body");
        return running -> {
            body.accept(running);
            return true;
        };
    }

    @Override
    public Index index(String name) {
        return new TransactionIndex(transaction, Schema.existing(transaction.catalog(), name), options);
    }

    @Override
    public Index index(String name, Column... columns) {
        return new TransactionIndex(transaction, Schema.create(transaction, name, columns), options);
    }

    @Override
    public Cursor cursor(String indexName, Range range) {
        return new Cursor(new TransactionCursor(this::call, indexName, range), range);
    }

    private <T> T call(Function<WriteTransaction, T> body) {
        return body.apply(transaction);
    }

    @Override
    public Watermark watermark(String name) {
        transaction.requireUsable();
        return new TransactionWatermark(transaction, Arguments.name(name, "A watermark's name"));
    }

    @Override
    public boolean dropIndex(String name) {
        return transaction.dropIndex(requireNonNull(name, "name"));
    }

    @Override
    public void renameIndex(String name, String newName) {
        requireNonNull(newName, "newName");
        transaction.renameIndex(
                Schema.existing(transaction.catalog(), name).name(), Arguments.name(newName, "An index's name"));
    }

    @Override
    public boolean hasIndex(String name) {
        return Schema.find(transaction.catalog(), name) != null;
    }

    @Override
    public List<String> indexNames() {
        return transaction.catalog().indexes().names();
    }

    @Override
    public <T extends @Nullable Object> T asBookkeeping(Supplier<T> body) {
        return transaction.keepingBooks(requireNonNull(body, "body"));
    }
}
