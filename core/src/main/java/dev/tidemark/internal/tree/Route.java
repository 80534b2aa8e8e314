package dev.tidemark.internal.tree;

/** How a put or a delete was made. The log records it, so that a replay builds the same trees in the same room. */
public enum Route {
    /** Appended to its leaf's delta. */
    DELTA,
    /** In a private copy of the leaf, into which any delta is folded first. */
    LEAF,
    /** In a private copy of the leaf, whose delta keeps the rows that do not fit. This takes no more room than before. */
    REBASE
}
