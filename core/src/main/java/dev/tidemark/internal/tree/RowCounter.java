package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Tally;
import org.jspecify.annotations.Nullable;

/** Counts matching rows up to a limit, taking whole subtrees from their summaries, and finds the next row's key. */
final class RowCounter {
    private final TreeReader tree;
    private final Tally tally = new Tally();
    private final Bounds bounds;
    private final boolean reversed;
    private final long limit;
    private long counted;
    private byte @Nullable [] keyPastLimit;

    RowCounter(TreeReader tree, Bounds bounds, boolean reversed, long limit) {
        this.tree = tree;
        this.bounds = bounds;
        this.reversed = reversed;
        this.limit = limit;
    }

    RowCounter run() {
        if (!tree.root().isEmpty() && !bounds.isEmpty()) {
            visit(tree.top(), bounds.hasLow(), bounds.hasHigh());
        }
        return this;
    }

    long counted() {
        return counted;
    }

    byte @Nullable [] keyPastLimit() {
        return keyPastLimit;
    }

    private void visit(Node node, boolean cutByLow, boolean cutByHigh) {
        if (node.isLeaf()) {
            visitLeaf(new MergedLeaf(node).load(node, tree.deltas()), cutByLow, cutByHigh);
            return;
        }
        int first = cutByLow ? node.childFor(bounds.low()) : 0;
        int last = cutByHigh ? node.childBefore(bounds.high()) : node.count - 1;
        for (int i = 0; i <= last - first && keyPastLimit == null; i++) {
            int slot = reversed ? last - i : first + i;
            boolean isLowEdge = cutByLow && slot == first;
            boolean isHighEdge = cutByHigh && slot == last;
            node.tallyOf(slot, tree.deltas(), tally);
            if (!isLowEdge && !isHighEdge && bounds.admitsAllIn(tally) && tally.rows <= limit - counted) {
                counted += tally.rows;
            } else if (!bounds.admitsNoneIn(tally)) {
                Node child = new Node();
                child.loadChild(tree.pages(), node, slot);
                visit(child, isLowEdge, isHighEdge);
            }
        }
    }

    private void visitLeaf(MergedLeaf leaf, boolean cutByLow, boolean cutByHigh) {
        int from = cutByLow ? leaf.lowerBound(bounds.low()) : 0;
        int to = cutByHigh ? leaf.lowerBound(bounds.high()) : leaf.count;
        int skipped = bounds.limitsIds() ? 0 : (int) Math.min(to - from, limit - counted);
        counted += skipped;
        for (int i = skipped; i < to - from; i++) {
            int row = reversed ? to - 1 - i : from + i;
            if (bounds.admits(leaf.id(row))) {
                if (counted == limit) {
                    keyPastLimit = leaf.key(row);
                    return;
                }
                counted++;
            }
        }
    }
}
