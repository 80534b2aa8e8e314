package dev.tidemark.table;

import dev.tidemark.Owner;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a table's calls go: to the store, into a transaction, or to a snapshot. */
sealed interface Scope {
    /** For a call that makes a single read. */
    StoreReader reader();

    /** Runs reads that must all see one commit. */
    default <T> T read(Function<StoreReader, T> reads) {
        return reads.apply(reader());
    }

    <T> T write(Function<Transaction, T> change);

    /** Each change is a commit. */
    record OfStore(Store reader, @Nullable Owner owner) implements Scope {
        @Override
        public <T> T read(Function<StoreReader, T> reads) {
            try (Snapshot snapshot = reader.snapshot()) {
                return reads.apply(snapshot);
            }
        }

        @Override
        public <T> T write(Function<Transaction, T> change) {
            // Unlike Owner.compute, this refuses an owner of another store.
            return reader.compute(tx -> new OfTransaction(tx, owner).write(change));
        }
    }

    record OfTransaction(Transaction reader, @Nullable Owner owner) implements Scope {
        @Override
        public <T> T write(Function<Transaction, T> change) {
            return owner == null ? change.apply(reader) : owner.computeIn(reader, change);
        }
    }

    record OfSnapshot(Snapshot reader) implements Scope {
        @Override
        public <T> T write(Function<Transaction, T> change) {
            throw new UnsupportedOperationException("A table in a snapshot is read-only");
        }
    }
}
