package dev.tidemark.internal.catalog;

import dev.tidemark.internal.index.Route;
import dev.tidemark.internal.tree.Bounds;

/** The changes that a commit is made of, with every condition already decided, so that replaying them is exact. */
interface Changes {
    void createIndex(IndexDefinition definition);

    void dropIndex(String index);

    void put(String index, byte[] key, long id, byte[] value, Route route);

    void delete(String index, byte[] key, Route route);

    void deleteRange(String index, Bounds bounds);

    /** Moves part of an index's buffer into its main tree. */
    void merge(String index, Bounds keys);

    /** An empty key resets it. */
    void setWatermark(String name, byte[] key);

    void setEpoch(String owner, long epoch);

    /** An empty owner lifts the guard. */
    void setGuard(String name, String owner);
}
