package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.LargeValue;
import dev.tidemark.internal.page.PageWriter;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a range delete. It unlinks the subtrees that match entirely, skips those that cannot match, and opens
 * only the rest. It stops early when the write buffer is full.
 */
final class RangeDelete {
    private final PageWriter pages;
    private final Merger merger;
    private final Bounds bounds;
    private long deleted;
    private byte @Nullable [] resumeKey;

    RangeDelete(PageWriter pages, Merger merger, Bounds bounds) {
        this.pages = pages;
        this.merger = merger;
        this.bounds = bounds;
    }

    Root run(Root root) {
        NodeEditor top = new NodeEditor();
        top.load(pages, root.page(), root.generation());
        return prune(top, bounds.hasLow(), bounds.hasHigh()) ? merger.shorten(top) : root;
    }

    long deleted() {
        return deleted;
    }

    /** Where the next pass must start, or null if this one finished. */
    byte @Nullable [] resumeKey() {
        return resumeKey;
    }

    /** Returns whether the node changed, in which case it is private. The flags say which bounds may cut through it. */
    private boolean prune(NodeEditor node, boolean cutByLow, boolean cutByHigh) {
        long deletedBefore = deleted;
        if (node.isLeaf()) {
            pruneLeaf(node, cutByLow, cutByHigh);
        } else {
            pruneInner(node, cutByLow, cutByHigh);
        }
        return deleted > deletedBefore;
    }

    private void pruneLeaf(NodeEditor leaf, boolean cutByLow, boolean cutByHigh) {
        int from = cutByLow ? leaf.lowerBound(bounds.low()) : 0;
        int runEnd = cutByHigh ? leaf.lowerBound(bounds.high()) : leaf.count;
        while (runEnd > from) {
            int runStart = runEnd;
            while (runStart > from && bounds.admits(leaf.id(runStart - 1))) {
                leaf.makePrivate(pages);
                releaseValue(pages, leaf, --runStart);
            }
            if (runStart < runEnd) {
                leaf.remove(runStart, runEnd);
                deleted += runEnd - runStart;
            }
            runEnd = runStart - 1;
        }
    }

    private void pruneInner(NodeEditor node, boolean cutByLow, boolean cutByHigh) {
        int slot = cutByLow ? node.childFor(bounds.low()) : 0;
        // Counted from the right, because removals and merges renumber the slots.
        int beyondRange = cutByHigh ? node.count - 1 - node.childBefore(bounds.high()) : 0;
        boolean isLowEdge = cutByLow;
        boolean changedOnLeft = false;
        while (slot < node.count - beyondRange && resumeKey == null) {
            int end = node.count - beyondRange;
            int runEnd = isLowEdge ? slot : endOfMatchingRun(node, slot, cutByHigh ? end - 1 : end);
            if (runEnd > slot) {
                unlink(node, slot, runEnd);
                changedOnLeft = true;
                continue;
            }
            int childrenBefore = node.count;
            boolean changed = pruneChild(node, slot, isLowEdge, cutByHigh && slot == end - 1, end);
            boolean isGone = node.count < childrenBefore;
            if (!isGone && !((changed || changedOnLeft) && merger.merge(node, slot - 1))) {
                slot++;
            }
            changedOnLeft = changed;
            isLowEdge = false;
        }
        if (changedOnLeft) {
            merger.merge(node, slot - 1);
        }
    }

    private int endOfMatchingRun(Node node, int from, int to) {
        int slot = from;
        while (slot < to && bounds.admitsAllIn(node, slot)) {
            slot++;
        }
        return slot;
    }

    private boolean pruneChild(NodeEditor node, int slot, boolean cutByLow, boolean cutByHigh, int end) {
        if (bounds.admitsNoneIn(node, slot)) {
            return false;
        }
        NodeEditor child = new NodeEditor();
        child.loadChild(pages, node, slot);
        if (!prune(child, cutByLow, cutByHigh)) {
            return false;
        }
        if (resumeKey == null && slot + 1 < end && pages.isOverBudget()) {
            resumeKey = node.key(slot + 1);
        }
        node.makePrivate(pages);
        if (child.count == 0) {
            pages.free(child.page(), child.generation());
            node.remove(slot, slot + 1);
        } else {
            node.setChild(slot, child);
        }
        return true;
    }

    private void unlink(NodeEditor node, int from, int to) {
        long flaggedRows = node.flaggedRows(from, to);
        deleted += flaggedRows & Long.MAX_VALUE;
        node.makePrivate(pages);
        releaseChildren(node, from, to, flaggedRows < 0);
        node.remove(from, to);
    }

    /** Frees whole subtrees. A leaf is read only if it refers to large values. */
    private void releaseChildren(Node parent, int from, int to, boolean hasLarge) {
        if (parent.level > 1 || hasLarge) {
            Node child = new Node();
            for (int slot = from; slot < to; slot++) {
                if (parent.level > 1) {
                    child.loadChild(pages.checking(), parent, slot);
                    releaseChildren(child, 0, child.count, parent.hasLargeBelow(slot));
                } else if (parent.hasLargeBelow(slot)) {
                    child.loadChild(pages.checking(), parent, slot);
                    for (int row = 0; row < child.count; row++) {
                        releaseValue(pages, child, row);
                    }
                }
            }
        }
        parent.freeChildren(pages, from, to);
    }

    /** Frees the pages of a row's value, if it has any. */
    static void releaseValue(PageWriter pages, Node leaf, int slot) {
        if (leaf.isLarge(slot) && !leaf.isInPieces(slot)) {
            LargeValue value = new LargeValue(pages.checking()).at(leaf.storedValue(slot), 0);
            value.forEachPage(page -> pages.free(page, value.generation()));
        }
    }
}
