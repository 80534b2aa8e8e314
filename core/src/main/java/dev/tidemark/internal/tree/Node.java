package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.delta.Tally;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.page.PageWriter;

/** A reusable reader of one tree page, and of what it knows about its children. {@link NodeEditor} changes one. */
class Node extends Heads {
    static final int CHILD_GENERATION = 4;
    static final int CHILD_ROWS = 12;
    static final int CHILD_MIN_ID = 20;
    static final int CHILD_MAX_ID = 28;

    /** Java has no prefetch. Storing what was read here keeps the compiler from dropping the reads. */
    int fetched;

    final void load(PageSource pages, int page, long generation) {
        pages.read(page, generation, this);
        readSummary();
    }

    /** {@code parent} may be this node. */
    final void loadChild(PageSource pages, Node parent, int slot) {
        int cell = parent.base + parent.listedStart(slot);
        int page = parent.buffer.getInt(cell);
        long generation = parent.buffer.getLong(cell + CHILD_GENERATION);
        int childLevel = parent.level - 1;
        pages.read(page, generation, this);
        if (childLevel <= 1) {
            fetchIndexLines(childLevel == 0);
        }
        readSummary();
    }

    /**
     * The two lowest levels of a large tree are seldom in the processor's cache. This asks for the lines of the heads
     * and the directory while the trailer's is on its way, where a search would wait for each in turn.
     */
    private void fetchIndexLines(boolean isLeaf) {
        int end = base + PageFormat.SIZE;
        int sum = buffer.get(end - 128) + buffer.get(end - 192) + buffer.get(end - 256) + buffer.get(end - 320);
        if (!isLeaf) {
            sum += buffer.get(end - 384) + buffer.get(end - 448) + buffer.get(end - 512) + buffer.get(end - 576);
        }
        fetched = sum;
    }

    final int childPage(int slot) {
        return buffer.getInt(base + listedStart(slot));
    }

    /** Frees children without reading them, a run of neighbouring pages at a time. A large delete spends its time here. */
    final void freeChildren(PageWriter pages, int from, int to) {
        for (int slot = from; slot < to; ) {
            int run = neighboursFrom(slot, to);
            pages.free(childPage(slot), run, childGeneration(slot));
            slot += run;
        }
    }

    private int neighboursFrom(int from, int to) {
        int page = childPage(from);
        long generation = childGeneration(from);
        int slot = from + 1;
        for (; slot < to; slot++) {
            int cell = base + listedStart(slot);
            if (buffer.getInt(cell) != ++page || buffer.getLong(cell + CHILD_GENERATION) != generation) {
                break;
            }
        }
        return slot - from;
    }

    /** The rows below the children from {@code from} to before {@code to}, with the top bit set if any is large. */
    final long flaggedRows(int from, int to) {
        long rows = 0;
        long flags = 0;
        for (int slot = from; slot < to; slot++) {
            long flagged = childField(slot, CHILD_ROWS);
            rows += flagged & Long.MAX_VALUE;
            flags |= flagged;
        }
        return rows | (flags & Long.MIN_VALUE);
    }

    final long childGeneration(int slot) {
        return childField(slot, CHILD_GENERATION);
    }

    final long rows(int slot) {
        return childField(slot, CHILD_ROWS) & Long.MAX_VALUE;
    }

    final boolean hasLargeBelow(int slot) {
        return childField(slot, CHILD_ROWS) < 0;
    }

    final long minId(int slot) {
        return childField(slot, CHILD_MIN_ID);
    }

    final long maxId(int slot) {
        return childField(slot, CHILD_MAX_ID);
    }

    /** Of the rows below a child, as {@code deltas} sees them. It may be unknown. */
    final Tally tallyOf(int slot, DeltaView deltas, Tally into) {
        int cell = base + listedStart(slot);
        if (!deltas.isNone()) {
            Delta delta = deltas.of(buffer.getInt(cell));
            if (delta != null) {
                return delta.tally(deltas.through(), into);
            }
            if (hasPrivateSubtree(slot, deltas)) {
                return into.setUnknown();
            }
        }
        return into.set(
                buffer.getLong(cell + CHILD_ROWS) & Long.MAX_VALUE,
                buffer.getLong(cell + CHILD_MIN_ID),
                buffer.getLong(cell + CHILD_MAX_ID));
    }

    /** Whether the child may have deltas below it, though it has none itself. */
    final boolean hasPrivateSubtree(int slot, DeltaView deltas) {
        return level > 1 && childGeneration(slot) == deltas.privateGeneration();
    }

    /** Each child's must be known. */
    final Tally tallyChildren(DeltaView deltas) {
        Tally sum = new Tally();
        Tally child = new Tally();
        for (int slot = 0; slot < count; slot++) {
            sum.add(tallyOf(slot, deltas, child));
        }
        return sum;
    }

    private long childField(int slot, int field) {
        return buffer.getLong(base + listedStart(slot) + field);
    }

    /** The summary of this whole node, as its parent should hold it. */
    final Summary summarize() {
        long rows = isLeaf() ? count : 0;
        long minId = Long.MAX_VALUE;
        long maxId = 0;
        boolean hasLarge = false;
        if (isLeaf()) {
            for (int slot = 0; slot < count; slot++) {
                long id = id(slot);
                minId = Math.min(minId, id);
                maxId = Math.max(maxId, id);
                hasLarge |= isLarge(slot);
            }
        } else {
            for (int slot = 0; slot < count; slot++) {
                int cell = base + listedStart(slot);
                long flaggedRows = buffer.getLong(cell + CHILD_ROWS);
                rows += flaggedRows & Long.MAX_VALUE;
                hasLarge |= flaggedRows < 0;
                minId = Math.min(minId, buffer.getLong(cell + CHILD_MIN_ID));
                maxId = Math.max(maxId, buffer.getLong(cell + CHILD_MAX_ID));
            }
        }
        return new Summary(rows, minId, maxId, hasLarge);
    }

    /** The child where {@code key} belongs. */
    final int childFor(byte[] key) {
        int found = search(key);
        return found >= 0 ? found : ~found - 1;
    }

    /** The last child that can hold a key below {@code key}. */
    final int childBefore(byte[] key) {
        return lowerBound(key) - 1;
    }
}
