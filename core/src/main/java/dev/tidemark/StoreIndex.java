package dev.tidemark;

import dev.tidemark.internal.engine.Engine;
import java.util.OptionalLong;
import java.util.function.Function;

/** An index outside any transaction: each read sees the latest commit, and each write is a commit. */
final class StoreIndex extends AbstractIndexReader implements Index {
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
            throw damage.inIndex(schema.name());
        }
    }

    private <T> T commit(Function<Index, T> write) {
        return engine.write(transaction -> write.apply(new TransactionIndex(transaction, schema, options)));
    }

    @Override
    public long put(Key key, byte[] value) {
        return commit(index -> index.put(key, value));
    }

    @Override
    public OptionalLong putIfAbsent(Key key, byte[] value) {
        return commit(index -> index.putIfAbsent(key, value));
    }

    @Override
    public OptionalLong replace(Key key, long expectedId, byte[] value) {
        return commit(index -> index.replace(key, expectedId, value));
    }

    @Override
    public boolean delete(Key key) {
        return commit(index -> index.delete(key));
    }

    @Override
    public boolean delete(Key key, long expectedId) {
        return commit(index -> index.delete(key, expectedId));
    }

    @Override
    public Deletion deleteRange(Range range) {
        return commit(index -> index.deleteRange(range));
    }

    @Override
    public Deletion deleteRange(Range range, long limit) {
        return commit(index -> index.deleteRange(range, limit));
    }
}
