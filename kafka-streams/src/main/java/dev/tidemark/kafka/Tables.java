package dev.tidemark.kafka;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Transaction;
import java.util.function.Function;

/**
 * A store's indexes, through the handles of the store or of a transaction.
 *
 * @param byTime a second order of the rows, empty unless windows are emitted as they close
 */
record Tables(ByteTable rows, ByteTable byTime) {
    static final String CHECKPOINT = "checkpoint";
    private static final String ROWS = "rows";
    private static final String BY_TIME = "byTime";

    static void create(Transaction transaction, boolean hasSegments) {
        ByteTable.create(transaction, ROWS, hasSegments);
        ByteTable.create(transaction, BY_TIME, true);
        transaction.index(CHECKPOINT, Column.int64("version"));
    }

    static Tables of(Function<String, Index> indexes, boolean hasSegments) {
        return new Tables(new ByteTable(indexes, ROWS, hasSegments), new ByteTable(indexes, BY_TIME, true));
    }
}
