package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;

/**
 * Pours neighbouring leaves, from where a path ends below an inner page, and their changes into fresh leaves and fills
 * each. So a leaf is copied once however many changes it gets, and few are left half empty. The path is spent afterwards.
 */
final class LeafRewrite {
    private static final int MAX_RUN_BYTES = 32 * Cells.CAPACITY;

    private final PageWriter pages;
    private final WritePath path;
    private final NodeEditor parent;
    private final Node old = new Node();

    /** The parent's children that have been taken, from this slot to before the next. */
    private int firstSlot;

    private int endSlot;

    LeafRewrite(PageWriter pages, WritePath path) {
        this.pages = pages;
        this.path = path;
        path.makeInnerPagesPrivate();
        parent = path.parent();
        firstSlot = path.slotInParent();
        endSlot = firstSlot;
    }

    /** Adds a row that its leaf has no room for. */
    void insert(long id, byte[] key, byte[] storedValue, boolean isLarge) {
        LeafRows rows = path.leafRowsWith(id, key, storedValue, isLarge);
        pages.free(path.leaf().page(), path.leaf().generation());
        endSlot++;
        pour(rows);
    }

    /**
     * Takes changes for as long as they fall in neighbouring leaves, and returns the rows gained. No value may be large,
     * nor may that of a row which a change replaces.
     */
    long applySome(Queue<RowChange> changes) {
        byte[] parentEnd = path.endOfParent();
        LeafRows rows = path.noRows();
        long rowsBefore = 0;
        do {
            old.loadChild(pages.checking(), parent, endSlot++);
            int kept = 0;
            while (takesNext(rows, changes, endSlot, parentEnd)) {
                kept = apply(changes.remove(), rows, kept);
            }
            rows.add(old, kept, old.count);
            rowsBefore += old.count;
            pages.free(old.page(), old.generation());
        } while (endSlot < parent.count && takesNext(rows, changes, endSlot + 1, parentEnd));
        long gained = rows.count() - rowsBefore;
        pour(rows);
        return gained;
    }

    /** Whether the next change belongs to this run, to the left of the child in {@code slot}. */
    private boolean takesNext(LeafRows rows, Queue<RowChange> changes, int slot, byte[] parentEnd) {
        RowChange next = changes.peek();
        return next != null
                && rows.start(rows.count()) <= MAX_RUN_BYTES
                && (slot < parent.count
                        ? parent.compareKey(slot, next.key()) > 0
                        : Arrays.compareUnsigned(next.key(), parentEnd) < 0);
    }

    /** The old leaf's rows before slot {@code kept} are dealt with. Returns the slot after those that are now. */
    private int apply(RowChange change, LeafRows rows, int kept) {
        int found = old.search(change.key());
        rows.add(old, kept, found >= 0 ? found : ~found);
        byte[] value = change.value();
        if (value != null) {
            rows.add(change.id(), change.key(), value, false);
        }
        Shape.require(found < 0 || !old.isLarge(found), "a large value would have leaked");
        return found < 0 ? ~found : found + 1;
    }

    private void pour(LeafRows rows) {
        if (endSlot - firstSlot == 1 && !rows.fitOneLeaf()) {
            takeRoomyNeighbour(rows);
        }
        List<NodeEditor> fresh = new ArrayList<>();
        int from = 0;
        do {
            NodeEditor leaf = new NodeEditor();
            leaf.create(pages, 0);
            int to = nextCut(rows, from);
            rows.fillWithFitting(leaf, from, to);
            fresh.add(leaf);
            from = to;
        } while (from < rows.count());
        path.replaceLeaves(firstSlot, endSlot, fresh);
    }

    /** Sharing with a neighbour saves a split. One with a quarter fewer rows than this leaf had probably has room. */
    private void takeRoomyNeighbour(LeafRows rows) {
        long left = firstSlot > 0 ? parent.rows(firstSlot - 1) : Long.MAX_VALUE;
        long right = endSlot < parent.count ? parent.rows(endSlot) : Long.MAX_VALUE;
        if (Math.min(left, right) > (rows.count() - 1) * 3 / 4) {
            return;
        }
        if (left < right) {
            old.loadChild(pages.checking(), parent, --firstSlot);
            rows.addFirst(old);
        } else {
            old.loadChild(pages.checking(), parent, endSlot++);
            rows.add(old, 0, old.count);
        }
        pages.free(old.page(), old.generation());
    }

    /** Fills a leaf, but evens out the last two. Otherwise each row that came to a full leaf would get one to itself. */
    private static int nextCut(LeafRows rows, int from) {
        int all = rows.count();
        int full = rows.fitting(from, all);
        if (full == all || all - full >= full - from) {
            return full;
        }
        int half = rows.middle(from, all);
        return rows.fitting(from, half < full && rows.fitting(half, all) == all ? half : full);
    }
}
