package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageSource;
import org.jspecify.annotations.Nullable;

/** Reads one version of one tree, whose rows may have {@link Pieces} in another. */
public record TreeReader(PageSource pages, Root root, Root pieces) {
    public TreeReader(PageSource pages, Root root) {
        this(pages, root, Root.EMPTY);
    }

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
        return new Found(
                node.id(slot),
                node.isLarge(slot)
                        ? new LargeValueReader(pages, pieces).at(node, slot).toArray()
                        : node.storedValue(slot));
    }

    public RowCursor cursor(Bounds bounds, boolean reversed) {
        return cursor(bounds, reversed, ReadGuard.NONE);
    }

    public RowCursor cursor(Bounds bounds, boolean reversed, ReadGuard guard) {
        return new RowCursor(this, new LeafWalk(pages, root, bounds, reversed), bounds, reversed, guard);
    }

    /** Over this tree's rows whose keys are not in {@code removed}, and those of {@code added}. */
    public RowCursor overlaid(Root removed, Root added, Bounds bounds, boolean reversed, ReadGuard guard) {
        Walk walk = new OverlayWalk(
                new LeafWalk(pages, root, bounds, reversed),
                new LeafWalk(pages, removed, bounds, reversed),
                new LeafWalk(pages, added, bounds, reversed),
                reversed);
        return new RowCursor(this, walk, bounds, reversed, guard);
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
