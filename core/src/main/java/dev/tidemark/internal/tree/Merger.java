package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.page.PageWriter;
import org.jspecify.annotations.Nullable;

/** Keeps a tree compact as rows leave it. */
final class Merger {
    private final PageWriter pages;
    private final Deltas deltas;
    private @Nullable LeafRows rows;

    Merger(PageWriter pages, Deltas deltas) {
        this.deltas = deltas;
        this.pages = pages;
    }

    /** Joins a private parent's children {@code slot} and {@code slot + 1}, if either is sparse and both fit. A leaf with a delta waits for its fold. */
    boolean merge(NodeEditor parent, int slot) {
        if (slot < 0
                || slot + 1 >= parent.count
                || isLeafWithDelta(parent, slot)
                || isLeafWithDelta(parent, slot + 1)) {
            return false;
        }
        NodeEditor left = new NodeEditor();
        NodeEditor right = new NodeEditor();
        left.loadChild(pages, parent, slot);
        right.loadChild(pages, parent, slot + 1);
        int separatorBytes = left.isLeaf() ? 0 : parent.keyLength(slot + 1);
        if (!(left.isSparse() || right.isSparse()) || !left.hasRoomFor(right, separatorBytes)) {
            return false;
        }
        pages.makePrivate(left);
        pages.check(right);
        int seam = left.count - 1;
        if (left.isLeaf()) {
            appendRows(left, right);
        } else {
            left.appendChildren(right, 0, parent.key(slot + 1));
        }
        pages.free(right);
        if (!left.isLeaf()) {
            // Cousins have just become siblings. Without this, scattered survivors would keep a leaf each.
            merge(left, seam);
        }
        parent.remove(slot + 1, slot + 2);
        parent.setChild(slot, left);
        return true;
    }

    private boolean isLeafWithDelta(Node parent, int slot) {
        return parent.level == 1 && deltas.get(parent.childPage(slot)) != null;
    }

    private void appendRows(NodeEditor left, Node right) {
        if (left.packedWords > 0) {
            noRows().add(left, 0, left.count).fill(left, 0, left.count);
        }
        for (int slot = 0; slot < right.count; slot++) {
            left.insertRow(left.count, right.id(slot), right.key(slot), right.storedValue(slot), right.isLarge(slot));
        }
    }

    /** The one list that this tree's changes use in turn. */
    LeafRows noRows() {
        if (rows == null) {
            rows = new LeafRows();
        }
        return rows.clear();
    }

    /** Drops top pages that have one child or none, and returns the root that is left. */
    Root shorten(Node top) {
        while (top.count == 0 || (top.count == 1 && !top.isLeaf())) {
            pages.check(top);
            int page = top.page();
            long generation = top.generation();
            if (top.count == 0) {
                pages.free(page, 1, generation);
                return Root.EMPTY;
            }
            top.loadChild(pages, top, 0);
            pages.free(page, 1, generation);
        }
        return new Root(top.page(), top.generation());
    }
}
