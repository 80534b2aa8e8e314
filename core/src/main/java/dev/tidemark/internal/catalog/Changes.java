package dev.tidemark.internal.catalog;

import dev.tidemark.internal.tree.Bounds;

/** The changes that a commit is made of, with every condition already decided, so that replaying them is exact. */
interface Changes {
    void createIndex(IndexDefinition definition);

    void dropIndex(String index);

    void put(String index, byte[] key, long id, byte[] value);

    void delete(String index, byte[] key);

    void deleteRange(String index, Bounds bounds);

    /** An empty key resets it. */
    void setWatermark(String name, byte[] key);

    void setEpoch(String owner, long epoch);

    /** An empty owner lifts the guard. */
    void setGuard(String name, String owner);
}
