package dev.tidemark.internal.catalog;

import dev.tidemark.internal.tree.Bounds;
import org.jspecify.annotations.Nullable;

/** The changes that a commit is made of, with every condition already decided, so that replaying them is exact. */
public interface Changes {
    void createIndex(IndexDefinition definition);

    void dropIndex(String index);

    void renameIndex(String index, String newName);

    void put(String index, byte[] key, long id, byte[] value);

    void delete(String index, byte[] key);

    /** A put, or with no value a delete, that went to the index's buffer. It hid the main row with {@code hiddenId}, unless that is 0. */
    void buffer(String index, byte[] key, long hiddenId, long id, byte @Nullable [] value);

    void deleteRange(String index, Bounds bounds);

    /** Moves part of an index's buffer into its main tree. */
    void merge(String index, Bounds keys);

    /** An empty key resets it. */
    void setWatermark(String name, byte[] key);

    void setEpoch(String owner, long epoch);

    /** An empty owner lifts the guard. */
    void setGuard(String name, String owner);
}
