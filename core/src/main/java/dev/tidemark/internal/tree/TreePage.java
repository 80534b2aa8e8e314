package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One page of a tree, for a walk that goes on when others cannot be read. */
public final class TreePage {
    private final LargeValueReader values;
    private final Node node = new Node();

    public TreePage(PageSource pages, Root place) {
        values = new LargeValueReader(pages, Root.EMPTY);
        node.load(pages, place.page(), place.generation());
    }

    /** The children in key order, given the bounds of this page. A leaf has none. */
    public List<Branch> children(Bounds own) {
        List<Branch> children = new ArrayList<>();
        for (int slot = 0; !node.isLeaf() && slot < node.count; slot++) {
            Bounds bounds = new Bounds(
                    slot == 0 ? own.low() : node.key(slot),
                    slot + 1 == node.count ? own.high() : node.key(slot + 1),
                    node.minId(slot) - 1,
                    node.maxId(slot));
            Root top = new Root(node.childPage(slot), node.childGeneration(slot));
            children.add(new Branch(top, bounds, node.level == 1, node.rows(slot)));
        }
        return children;
    }

    /** A leaf, with the tightest bounds that hold its rows. */
    public Branch describeLeaf() {
        Summary summary = node.summarize();
        Bounds bounds = new Bounds(key(0), justAfter(key(node.count - 1)), summary.minId() - 1, summary.maxId());
        return new Branch(new Root(node.page(), node.generation()), bounds, true, summary.rows());
    }

    private static byte[] justAfter(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** The rows in the page itself. An inner page has none. */
    public int rows() {
        return node.isLeaf() ? node.count : 0;
    }

    public byte[] key(int slot) {
        return node.key(slot);
    }

    public long id(int slot) {
        return node.id(slot);
    }

    /** The length of the row's value if that is in {@link Pieces}, and otherwise 0. */
    public int lengthInPieces(int slot) {
        return node.isInPieces(slot) ? values.at(node, slot).length() : 0;
    }

    /** Of a row that is not in pieces. Reads more pages if it is large. */
    public byte[] value(int slot) {
        return node.isLarge(slot) ? values.at(node, slot).toArray() : node.storedValue(slot);
    }
}
