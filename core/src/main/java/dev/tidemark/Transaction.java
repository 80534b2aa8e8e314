package dev.tidemark;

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

    /** A watermark, which needs no creating. */
    Watermark watermark(String name);

    @Override
    default Optional<Key> doneThrough(String watermarkName) {
        return watermark(watermarkName).doneThrough();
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

    /** Whether there is an index of this name. The store's own transactions look up just that name. */
    @Override
    default boolean hasIndex(String name) {
        return indexNames().contains(Arguments.present(name, "The index's name"));
    }

    /** The names of the indexes, sorted. */
    List<String> indexNames();

    /**
     * Runs {@code body}, whose writes in this transaction may use up to 256 KiB of a full disk's reserve. It is for the
     * small records, such as a position, that work needs in order to go on and make room. The whole store shares that
     * space, and past it they throw {@link StoreFullException} as other writes do.
     */
    @SuppressWarnings("exports") // Callers do not need JSpecify.
    default <T extends @Nullable Object> T asBookkeeping(Supplier<T> body) {
        return Arguments.present(body, "The body").get();
    }
}
