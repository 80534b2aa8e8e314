package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageSource;

/**
 * How deep a tree is, and how many rows it has. Splits alone keep the depth within one more than the rows' binary
 * logarithm. Deletes among long keys can leave chains of pages with one child, and such a tree is rebuilt.
 */
public record Shape(int depth, long rows) {
    static final int MAX_LEVEL = 254;

    private static final Shape EMPTY = new Shape(0, 0);
    private static final int SPARE_LEVELS = 3;

    /** Reads the top page alone. */
    public static Shape of(PageSource pages, Root root) {
        if (root.isEmpty()) {
            return EMPTY;
        }
        Node top = new Node();
        top.load(pages, root.page(), root.generation());
        return of(top);
    }

    static Shape of(Node top) {
        return new Shape(top.level + 1, top.isLeaf() ? top.count : top.flaggedRows(0, top.count) & Long.MAX_VALUE);
    }

    public boolean isTooDeep() {
        return depth > SPARE_LEVELS + Long.SIZE - Long.numberOfLeadingZeros(rows);
    }

    static void require(boolean invariant, String otherwise) {
        if (!invariant) {
            throw new IllegalStateException("Tidemark refused its own change, because " + otherwise);
        }
    }
}
