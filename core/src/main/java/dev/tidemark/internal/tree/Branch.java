package dev.tidemark.internal.tree;

/**
 * What is known of a subtree without reading it.
 *
 * @param bounds hold all its rows, by key and by id
 * @param isLeaf false too if that is not known
 * @param rows or {@link #UNKNOWN}
 */
public record Branch(Root top, Bounds bounds, boolean isLeaf, long rows) {
    public static final long UNKNOWN = -1;

    /** A whole tree, which has no parent to describe it. */
    public static Branch of(Root root) {
        return new Branch(root, Bounds.ALL, false, UNKNOWN);
    }
}
