package dev.tidemark;

import dev.tidemark.internal.engine.Engine;
import dev.tidemark.internal.file.Damage;
import java.util.function.Function;

/** An index outside any transaction: each read sees the latest commit, and each write is a commit. */
final class StoreIndex extends ForwardingIndex {
    private final Engine engine;
    private final Options options;

    StoreIndex(Engine engine, Schema schema, Options options) {
        super(schema, options);
        this.engine = engine;
        this.options = options;
    }

    @Override
    <T> T read(Read<T> read) {
        try {
            return engine.read(reading -> read.from(reading.view(schema.definition()), reading.lastId()));
        } catch (CorruptStoreException damage) {
            throw Damage.inIndex(damage, schema.name());
        }
    }

    @Override
    <T> T write(Function<Index, T> change) {
        return engine.write(transaction -> change.apply(new TransactionIndex(transaction, schema, options)));
    }
}
