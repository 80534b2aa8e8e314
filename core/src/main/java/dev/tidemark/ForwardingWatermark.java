package dev.tidemark;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.engine.WriteTransaction;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** A watermark that enters a transaction anew for each change. */
record ForwardingWatermark(Supplier<Catalog> catalog, Consumer<Function<WriteTransaction, String>> writer, String name)
        implements Watermark {
    @Override
    public Optional<Key> doneThrough() {
        return TransactionWatermark.doneThrough(catalog.get(), name);
    }

    @Override
    public void advance(Key key) {
        write(watermark -> watermark.advance(key));
    }

    @Override
    public void reset() {
        write(Watermark::reset);
    }

    private void write(Consumer<Watermark> change) {
        writer.accept(transaction -> {
            change.accept(new TransactionWatermark(transaction, name));
            return name;
        });
    }

    @Override
    public String toString() {
        return "Watermark[" + name + "]";
    }
}
