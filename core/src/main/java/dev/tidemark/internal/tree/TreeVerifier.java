package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.LargeValue;
import dev.tidemark.internal.page.PageCache;
import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.page.PageView;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** Rereads every page of a tree, and checks its checksums, order, heads, levels and summaries. */
public final class TreeVerifier {
    private final PageFile file;
    private final long lastId;
    private final IntConsumer used;
    private LargeValueReader values;

    /** {@code used} is told each page that the trees reach. */
    public TreeVerifier(PageFile file, long lastId, IntConsumer used) {
        this.file = file;
        this.lastId = lastId;
        this.used = used;
        values = new LargeValueReader(file, Root.EMPTY);
    }

    /** Also checks a tree of pieces, and that it has exactly those of the first tree's rows. */
    public Shape verify(Root root, Root pieces) {
        long storedPieces = verify(pieces).rows();
        values = new LargeValueReader(file, pieces);
        Shape shape = verify(root);
        if (values.piecesRead() != storedPieces) {
            throw file.damaged(pieces.page(), "its tree has pieces of no row's value");
        }
        return shape;
    }

    public Shape verify(Root root) {
        if (root.isEmpty()) {
            return new Shape(0, 0);
        }
        Node top = verify(root.page(), root.generation(), KeyBytes.START, KeyBytes.END);
        Shape shape = Shape.of(top);
        require(
                top,
                !shape.isTooDeep(),
                "its tree has " + shape.depth() + " levels for " + shape.rows()
                        + " rows. They are whole, and compacting the store mends it");
        return shape;
    }

    private Node verify(int page, long generation, byte[] low, byte[] high) {
        Node node = new Node();
        node.load(file::reread, page, generation);
        used.accept(page);
        require(node, node.count > 0, "it is empty");
        verifyKeys(node, low, high);
        for (int slot = 0; slot < node.count; slot++) {
            if (node.isLeaf()) {
                verifyRow(node, slot);
            } else {
                byte[] childLow = slot == 0 ? low : node.key(slot);
                verifyChild(node, slot, childLow, slot + 1 == node.count ? high : node.key(slot + 1));
            }
        }
        return node;
    }

    private void verifyKeys(Node node, byte[] low, byte[] high) {
        byte[] previous = low;
        for (int slot = node.firstKeyedSlot(); slot < node.count; slot++) {
            byte[] key = node.key(slot);
            int order = Arrays.compareUnsigned(previous, key);
            require(node, order < 0 || (order == 0 && slot == 0), "its keys are out of order");
            require(node, node.search(key) == slot, "a search does not find one of its keys");
            previous = key;
        }
        require(node, Arrays.compareUnsigned(previous, high) < 0, "a key belongs in a later page");
    }

    private void verifyRow(Node leaf, int slot) {
        require(leaf, leaf.id(slot) > 0 && leaf.id(slot) <= lastId, "a row has an id that was never handed out");
        if (leaf.isInPieces(slot)) {
            values.at(leaf, slot).toArray();
        } else if (leaf.isLarge(slot)) {
            LargeValue value = new LargeValue(file::reread).at(leaf.storedValue(slot), 0);
            PageView view = new PageView();
            value.forEachPage(page -> {
                file.reread(page, value.generation(), view);
                used.accept(page);
            });
        }
    }

    private void verifyChild(Node node, int slot, byte[] low, byte[] high) {
        Node child = verify(node.childPage(slot), node.childGeneration(slot), low, high);
        require(node, child.level == node.level - 1, "a child is on the wrong level");
        require(
                node,
                PageCache.isCached(node.page()) || !PageCache.isCached(child.page()),
                "a child is not in the file");
        Summary recorded = new Summary(node.rows(slot), node.minId(slot), node.maxId(slot), node.hasLargeBelow(slot));
        require(node, recorded.equals(child.summarize()), "a child's summary is wrong");
    }

    private void require(Node node, boolean holds, String otherwise) {
        if (!holds) {
            throw file.damaged(node.page(), otherwise);
        }
    }
}
