package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.engine.WriteTransaction;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.RowCursor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Keeps a cursor right inside a transaction, whose writes change and free pages at any time. It trusts no page from one
 * call to the next: each batch of rows starts with a descent from the last key, and a write discards the batch.
 */
final class TransactionCursor {
    /** Runs one call in the transaction. */
    interface Entrance {
        <T> T call(Function<WriteTransaction, T> body);
    }

    final Schema schema;
    final RowCursor rows;

    private final Entrance entrance;

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a row allocates nothing.
    private final Function<WriteTransaction, Boolean> step = this::step;

    @SuppressWarnings("UnnecessaryLambda")
    private final Function<WriteTransaction, Boolean> checkRow = this::checkRow;

    /** The transaction's count of changes when the batch was read. */
    private long batchReadAt;
    /** The same, when the current row was last known to be there. */
    private long rowSeenAt;

    TransactionCursor(Entrance entrance, String indexName, Range range) {
        requireNonNull(indexName, "indexName");
        this.entrance = entrance;
        schema = entrance.call(transaction -> Schema.existing(transaction.catalog(), indexName));
        Bounds bounds = schema.boundsOf(range);
        rows = entrance.call(
                transaction -> transaction.read(schema.definition(), view -> view.cursor(bounds, range.isReversed())));
    }

    void requireOpen() {
        entrance.call(WriteTransaction::changeCount);
    }

    boolean next() {
        return entrance.call(step);
    }

    private boolean step(WriteTransaction transaction) {
        long changes = transaction.changeCount();
        if (changes == batchReadAt && rows.hasNextInBatch()) {
            return rows.next();
        }
        return transaction.read(schema.definition(), view -> {
            batchReadAt = changes;
            rowSeenAt = changes;
            rows.resumeIn(view);
            return rows.next();
        });
    }

    /** Throws unless the current row is still there. If this is false, its value must be read through {@link #readLarge}. */
    boolean hasValueAtHand() {
        return entrance.call(checkRow);
    }

    private boolean checkRow(WriteTransaction transaction) {
        if (transaction.changeCount() != rowSeenAt) {
            byte[] key = rows.key();
            Bounds row = new Bounds(key, KeyBytes.after(key), rows.id() - 1, rows.id());
            if (transaction.read(schema.definition(), view -> view.count(row)) == 0) {
                throw new IllegalStateException("The transaction has rewritten or deleted the cursor's row "
                        + new Key(schema.types(), key) + ". Read its value before the write.");
            }
            rowSeenAt = transaction.changeCount();
        }
        return rows.isValueInBatch();
    }

    <T> T readLarge(Supplier<T> read) {
        return entrance.call(transaction -> {
            checkRow(transaction);
            return transaction.read(schema.definition(), view -> {
                rows.readFrom(view);
                return read.get();
            });
        });
    }
}
