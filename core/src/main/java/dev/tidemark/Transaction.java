package dev.tidemark;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes that commit together. A transaction runs once, reads its own writes, and rolls back on any throw. It can be
 * larger than memory. It and its handles die together, and belong to its thread unless it is an {@link OpenTransaction}.
 *
 * <pre>{@code
 * store.write(tx -> {
 *   tx.index("results").put(key, value);
 *   tx.watermark("reindex").advance(key);
 * });
 * }</pre>
 */
public interface Transaction extends StoreReader {
    @Override
    Index index(String name);

    /** Creates an index, or checks that the existing one has these columns. */
    Index index(String name, Column... columns);

    /**
     * A cursor before the first row of a range, which ends with the transaction. The transaction may write meanwhile: each
     * {@link Cursor#next} gives the first row past the one before, as the index is at that moment. To pass over the rows
     * that it writes ahead of the cursor, bound the range with {@code idAtMost(index.lastId())}.
     */
    Cursor cursor(String indexName, Range range);

    /** A watermark, which needs no creating. */
    Watermark watermark(String name);

    @Override
    default Optional<Key> doneThrough(String watermarkName) {
        return watermark(requireNonNull(watermarkName, "watermarkName")).doneThrough();
    }

    /** Deletes an index and its rows, and returns whether there was one. */
    boolean dropIndex(String name);

    /**
     * Gives an index another name, at a cost that does not depend on its rows. They keep their ids, and page tokens
     * and saved ranges go on working. Handles under the old name throw {@code IllegalStateException}. A guard stays
     * with its name, and only its owner may rename an index from or to that name.
     *
     * @throws IllegalArgumentException if there is no index called {@code name}, or there is one called {@code newName}
     * @throws FencedException if another owner guards either name
     */
    void renameIndex(String name, String newName);

    /** The names of the indexes, sorted. */
    List<String> indexNames();

    /**
     * Runs {@code body}, whose writes in this transaction may use up to 256 KiB of a full disk's reserve. It is for the
     * small records, such as a position, that work needs in order to go on and make room. The whole store shares that
     * space, and past it they throw {@link StoreFullException} as other writes do.
     */
    @SuppressWarnings("exports") // Callers do not need JSpecify.
    <T extends @Nullable Object> T asBookkeeping(Supplier<T> body);
}
