package dev.tidemark.internal.catalog;

import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Route;
import org.jspecify.annotations.Nullable;

/** The changes that a commit is made of, with every condition already decided, so that replaying them is exact. */
public interface Changes {
    void createIndex(IndexDefinition definition);

    void dropIndex(String index);

    void renameIndex(String index, String newName);

    /** Puts a row, or with no value deletes one. */
    void write(String index, byte[] key, long id, byte @Nullable [] value, Route route);

    /** Folds the index's first delta at or after a key, and the others under the same parent. */
    void fold(String index, byte[] from);

    void deleteRange(String index, Bounds bounds);

    /** An empty key resets it. */
    void setWatermark(String name, byte[] key);

    void setEpoch(String owner, long epoch);

    /** An empty owner lifts the guard. */
    void setGuard(String name, String owner);
}
