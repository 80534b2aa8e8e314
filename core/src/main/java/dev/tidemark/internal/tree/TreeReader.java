package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.LargeValue;
import dev.tidemark.internal.page.PageSource;
import org.jspecify.annotations.Nullable;

/** Reads one version of one tree. */
public record TreeReader(PageSource pages, Root root) {
    /** A row's id and a copy of its value. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Found(long id, byte[] value) {}

    public @Nullable Found get(byte[] key) {
        if (root.isEmpty()) {
            return null;
        }
        Node node = top();
        while (!node.isLeaf()) {
            node.loadChild(pages, node, node.childFor(key));
        }
        int slot = node.search(key);
        if (slot < 0) {
            return null;
        }
        long id = node.id(slot);
        byte[] stored = node.storedValue(slot);
        return new Found(
                id, node.isLarge(slot) ? new LargeValue(pages).at(stored, 0).toArray() : stored);
    }

    public RowCursor cursor(Bounds bounds, boolean reversed) {
        return new RowCursor(pages, root, bounds, reversed, ReadGuard.NONE);
    }

    public long count(Bounds bounds) {
        return new RowCounter(pages, bounds, false, Long.MAX_VALUE).run(root).counted();
    }

    /** The key of the row that follows {@code skipped} others within {@code bounds}, or null if there is none. */
    public byte @Nullable [] keyAt(Bounds bounds, boolean reversed, long skipped) {
        return new RowCounter(pages, bounds, reversed, skipped).run(root).keyPastLimit();
    }

    public long highestId() {
        return root.isEmpty() ? 0 : top().summarize().maxId();
    }

    private Node top() {
        Node node = new Node();
        node.load(pages, root.page(), root.generation());
        return node;
    }
}
