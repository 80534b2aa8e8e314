package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Applies many changes that come in key order. Where they fall in neighbouring leaves, it pours those leaves' rows and the
 * new ones into fresh leaves and fills each. So a leaf is copied once however many changes it gets, and none is left half
 * empty by a split.
 */
final class LeafRewrite {
    private static final int MAX_RUN_LEAVES = 32;

    private final PageWriter pages;
    private final WritePath path;
    private final List<RowChange> changes;
    private final NodeEditor old = new NodeEditor();
    private final List<NodeEditor> fresh = new ArrayList<>();
    private int next;
    private long rowsGained;

    /** No value may be large, nor may that of a row which a change replaces. */
    LeafRewrite(PageWriter pages, WritePath path, List<RowChange> changes) {
        this.pages = pages;
        this.path = path;
        this.changes = changes;
    }

    boolean hasNext() {
        return next < changes.size();
    }

    byte[] nextKey() {
        return changes.get(next).key();
    }

    /** Leaves the next change to the caller. */
    RowChange skip() {
        return changes.get(next++);
    }

    /** Rewrites the leaves from where the path ends, at the next key and below an inner page. Returns the rows gained. */
    long rewriteRun(Merger merger) {
        path.makeInnerPagesPrivate();
        NodeEditor parent = path.parent();
        byte[] parentEnd = path.endOfParent();
        int slot = path.slotInParent();
        rowsGained = 0;
        fresh.clear();
        startLeaf();
        do {
            old.loadChild(pages, parent, slot++);
            int kept = 0;
            while (takesNext(parent, slot, parentEnd)) {
                kept = apply(skip(), kept);
            }
            keep(kept, old.count);
            pages.free(old.page(), old.generation());
        } while (slot < parent.count && takesNext(parent, slot + 1, parentEnd));
        evenOutLastTwo();
        path.replaceLeaves(slot, fresh, merger);
        return rowsGained;
    }

    /** Whether the next change belongs to this run, to the left of the child in {@code slot}. */
    private boolean takesNext(Node parent, int slot, byte[] parentEnd) {
        return hasNext()
                && fresh.size() <= MAX_RUN_LEAVES
                && (slot < parent.count
                        ? parent.compareKey(slot, nextKey()) > 0
                        : Arrays.compareUnsigned(nextKey(), parentEnd) < 0);
    }

    /** The old leaf's rows before slot {@code kept} are dealt with. Returns the slot after those that are now. */
    private int apply(RowChange change, int kept) {
        int found = old.search(change.key());
        keep(kept, found >= 0 ? found : ~found);
        byte[] value = change.value();
        if (value != null) {
            if (!last().hasRoomForRow(change.key().length, value.length, false)) {
                startLeaf();
            }
            last().insertRow(last().count, change.id(), change.key(), value, false);
            rowsGained++;
        }
        if (found < 0) {
            return ~found;
        }
        Shape.require(!old.isLarge(found), "a large value would have leaked");
        rowsGained--;
        return found + 1;
    }

    private void keep(int from, int to) {
        for (int slot = from; slot < to; ) {
            int rows = last().roomFor(old, slot, to);
            if (rows == 0) {
                startLeaf();
            } else {
                last().appendRows(old, slot, slot + rows);
                slot += rows;
            }
        }
    }

    private NodeEditor last() {
        return fresh.get(fresh.size() - 1);
    }

    private void startLeaf() {
        NodeEditor leaf = new NodeEditor();
        leaf.create(pages, 0);
        fresh.add(leaf);
    }

    /** Otherwise each row that came to a full leaf alone would get a leaf to itself. */
    private void evenOutLastTwo() {
        NodeEditor tail = last();
        if (fresh.size() < 2 || tail.start(tail.count) >= Node.CAPACITY / 2 || tail.count >= Node.MAX_CELLS / 2) {
            return;
        }
        NodeEditor full = fresh.get(fresh.size() - 2);
        int half = (full.start(full.count) + tail.start(tail.count)) / 2;
        int cut = full.count;
        while (cut > 1 && full.start(cut - 1) >= half) {
            cut--;
        }
        if (cut < full.count && tail.roomFor(full, cut, full.count) == full.count - cut) {
            fresh.remove(fresh.size() - 1);
            startLeaf();
            last().appendRows(full, cut, full.count);
            last().appendRows(tail, 0, tail.count);
            full.remove(cut, full.count);
            pages.free(tail.page(), tail.generation());
        }
    }
}
