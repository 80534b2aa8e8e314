package dev.tidemark;

import dev.tidemark.internal.engine.Engine;
import java.util.Optional;
import java.util.function.Consumer;

/** A watermark outside any transaction: each change is a commit. */
record StoreWatermark(Engine engine, String name) implements Watermark {
    @Override
    public Optional<Key> doneThrough() {
        return TransactionWatermark.doneThrough(engine.catalog(), name);
    }

    @Override
    public void advance(Key key) {
        commit(watermark -> watermark.advance(key));
    }

    @Override
    public void reset() {
        commit(Watermark::reset);
    }

    private void commit(Consumer<Watermark> change) {
        engine.write(transaction -> {
            change.accept(new TransactionWatermark(transaction, name));
            return transaction;
        });
    }
}
