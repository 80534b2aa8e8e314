package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.delta.Entry;
import dev.tidemark.internal.delta.Tally;
import dev.tidemark.internal.page.OverflowPages;
import dev.tidemark.internal.page.PageWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a range delete. It unlinks the subtrees that match entirely, skips those that cannot match, and opens only
 * the rest. A leaf that it changes takes in the rows left in its delta, and the caller must put back those that do not
 * fit. It stops early when memory is short.
 */
final class RangeDelete {
    private static final int MAX_SPARED = 1024;

    private final PageWriter pages;
    private final DeltaView deltas;
    private final Merger merger;
    private final Bounds bounds;
    private final MergedLeaf merged = new MergedLeaf(new Node());
    private final Tally tally = new Tally();
    private final List<RowChange> spared = new ArrayList<>();
    private long deleted;
    private byte @Nullable [] resumeKey;

    RangeDelete(PageWriter pages, DeltaView deltas, Merger merger, Bounds bounds) {
        this.deltas = deltas;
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

    /** Rows that were in the deltas of changed leaves, and are now in no tree. */
    List<RowChange> spared() {
        return spared;
    }

    /** Where the next pass must start, which is past every key if this one finished. */
    byte[] resumeKey() {
        return resumeKey == null ? KeyBytes.END : resumeKey;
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
        merged.load(leaf, deltas);
        int from = cutByLow ? merged.lowerBound(bounds.low()) : 0;
        int to = cutByHigh ? merged.lowerBound(bounds.high()) : merged.count;
        int first = from;
        while (first < to && !bounds.admits(merged.id(first))) {
            first++;
        }
        if (first >= to) {
            return;
        }
        int page = leaf.page();
        pages.makePrivate(leaf);
        merged.requireAgreement(page);
        // From the right, so that the slots still to be looked at stay where they are.
        int gapEnd = leaf.count;
        int sparedBefore = spared.size();
        for (int row = merged.count - 1; row >= 0; row--) {
            int source = merged.source(row);
            if (row >= first && row < to && bounds.admits(merged.id(row))) {
                deleted++;
                if (source >= 0) {
                    releaseValue(pages, leaf, source);
                }
            } else if (source < 0) {
                byte[] value = Objects.requireNonNull(Entry.value(merged.delta.bytes, ~source));
                spared.add(sparedBefore, new RowChange(merged.key(row), merged.id(row), value));
            } else {
                if (source + 1 < gapEnd) {
                    leaf.remove(source + 1, gapEnd);
                }
                gapEnd = source;
            }
        }
        leaf.remove(0, gapEnd);
        spared.subList(sparedBefore, spared.size()).removeIf(row -> tryKeep(leaf, row));
    }

    /** Saves the descents that putting the row back would take. */
    private static boolean tryKeep(NodeEditor leaf, RowChange row) {
        boolean fits = leaf.hasRoomForRow(row.key(), row.value().length, false);
        if (fits) {
            leaf.insertRow(leaf.lowerBound(row.key()), row.id(), row.key(), row.value(), false);
        }
        return fits;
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

    /** Counts the rows of that run as deleted. */
    private int endOfMatchingRun(Node node, int from, int to) {
        int slot = from;
        while (slot < to && bounds.admitsAllIn(node.tallyOf(slot, deltas, tally))) {
            deleted += tally.rows;
            slot++;
        }
        return slot;
    }

    private boolean pruneChild(NodeEditor node, int slot, boolean cutByLow, boolean cutByHigh, int end) {
        if (bounds.admitsNoneIn(node.tallyOf(slot, deltas, tally))) {
            return false;
        }
        NodeEditor child = new NodeEditor();
        child.loadChild(pages, node, slot);
        if (!prune(child, cutByLow, cutByHigh)) {
            return false;
        }
        if (resumeKey == null && slot + 1 < end && (pages.isOverBudget() || spared.size() > MAX_SPARED)) {
            resumeKey = node.key(slot + 1);
        }
        pages.makePrivate(node);
        if (child.count == 0) {
            pages.free(child);
            node.remove(slot, slot + 1);
        } else {
            node.setChild(slot, child);
        }
        return true;
    }

    private void unlink(NodeEditor node, int from, int to) {

        pages.makePrivate(node);
        releaseChildren(node, from, to, node.flaggedRows(from, to) < 0);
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
            OverflowPages value = new OverflowPages(pages.checking()).at(leaf.storedValue(slot), 0);
            value.forEachPage(page -> pages.free(page, 1, value.generation()));
        }
    }
}
