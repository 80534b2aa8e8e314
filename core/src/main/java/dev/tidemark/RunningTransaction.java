package dev.tidemark;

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
        Arguments.present(body, "The transaction's body");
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
    public Watermark watermark(String name) {
        transaction.requireUsable();
        return new TransactionWatermark(transaction, Arguments.name(name, "A watermark's name"));
    }

    @Override
    public boolean dropIndex(String name) {
        return transaction.dropIndex(Arguments.present(name, "The index's name"));
    }

    @Override
    public void renameIndex(String name, String newName) {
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
        return transaction.keepingBooks(Arguments.present(body, "The body"));
    }
}
