package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.page.Frames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Pours neighbouring leaves and their deltas into new, full leaves in memory of its own. It changes nothing, so any one
 * thread may use it on a pinned version. {@link WritePath#replaceLeaves} puts the result in the tree.
 */
public final class LeafRewrite implements AutoCloseable {
    /** Longer runs leave fuller leaves, but a write to any of its leaves spoils a run that was poured beforehand. */
    private static final int MAX_RUN_LEAVES = 16;

    /** New leaves for a parent's children from slot {@code first} to before {@code end}. */
    record Run(int first, int end, List<NodeEditor> leaves) {}

    /** With the deltas of these children, all that decides a run. Those before {@code firstFree} are in another. */
    private record Plan(int parent, long generation, int from, int to, int firstFree) {}

    private record Poured(Run run, long through) {}

    private final Frames frames;
    private final LeafRows rows;
    private final Node old = new Node();
    private final MergedLeaf merged = new MergedLeaf(old);
    private final Map<Plan, Poured> beforehand = new HashMap<>();

    public LeafRewrite(Frames frames) {
        this(frames, new LeafRows());
    }

    LeafRewrite(Frames frames, LeafRows rows) {
        this.frames = frames;
        this.rows = rows;
    }

    /**
     * Pours the leaves with deltas from the first at or after {@code from} to the end of its parent, as {@link
     * TreeWriter#fold} will. Returns where that ends, or null if there are none. The tree's pages must be checked.
     */
    public byte @Nullable [] prepare(TreeReader tree, byte[] from) {
        TreeReader.Dirty dirty = tree.nextDirty(from);
        if (dirty != null && !dirty.parent().isLeaf()) {
            runsOf(tree, dirty.parent(), dirty.slot(), dirty.parent().count);
        }
        return dirty == null ? null : dirty.end();
    }

    /** The leaves poured so far. */
    public int leafCount() {
        return frames.count();
    }

    /** For the children with deltas among those from slot {@code from} to before {@code to}. */
    List<Run> runsOf(TreeReader tree, Node parent, int from, int to) {
        List<Run> runs = new ArrayList<>();
        for (int slot = from, firstFree = 0; slot < to; slot = Math.max(slot + 1, firstFree)) {
            int end = slot;
            while (end < Math.min(to, slot + MAX_RUN_LEAVES) && tree.deltas().of(parent.childPage(end)) != null) {
                end++;
            }
            if (end > slot) {
                Plan plan = new Plan(parent.page(), parent.generation(), slot, end, firstFree);
                Poured poured = beforehand.get(plan);
                if (poured == null || isOutOfDate(poured, plan, parent, tree.deltas())) {
                    poured = new Poured(fold(tree, parent, plan), tree.deltas().through());
                }
                if (poured.through < Long.MAX_VALUE) {
                    beforehand.put(plan, poured);
                }
                runs.add(poured.run);
                firstFree = poured.run.end;
            }
        }
        return runs;
    }

    private static boolean isOutOfDate(Poured poured, Plan plan, Node parent, DeltaView deltas) {
        for (int slot = Math.max(0, plan.from - 1); slot < Math.min(plan.to + 1, parent.count); slot++) {
            Delta delta = deltas.of(parent.childPage(slot));
            if (delta != null && delta.stamp() > poured.through) {
                return true;
            }
        }
        return false;
    }

    private Run fold(TreeReader tree, Node parent, Plan plan) {
        rows.clear();
        for (int slot = plan.from; slot < plan.to; slot++) {
            old.loadChild(tree.pages(), parent, slot);
            merged.load(old, tree.deltas()).requireAgreement(old.page());
            rows.add(merged);
        }
        return merged.isRun() ? new Run(plan.from, plan.to, fill(false)) : share(tree, parent, plan);
    }

    /** For the one child in {@code slot}, whose rows have been gathered and do not fit in it. */
    Run overflow(TreeReader tree, Node parent, int slot) {
        return share(tree, parent, new Plan(parent.page(), parent.generation(), slot, slot + 1, 0));
    }

    /** Sharing with a neighbour saves a lone leaf a split. One with a quarter fewer rows probably has room. */
    private Run share(TreeReader tree, Node parent, Plan plan) {
        int first = plan.from;
        int end = plan.to;
        if (end - first == 1 && !rows.fitOneLeaf()) {
            long left = first > plan.firstFree ? rowsIfPlain(tree, parent, first - 1) : Long.MAX_VALUE;
            long right = end < parent.count ? rowsIfPlain(tree, parent, end) : Long.MAX_VALUE;
            if (Math.min(left, right) <= (rows.count() - 1) * 3 / 4) {
                old.loadChild(tree.pages(), parent, left < right ? --first : end++);
                if (left < right) {
                    rows.addFirst(old);
                } else {
                    rows.add(old, 0, old.count);
                }
            }
        }
        return new Run(first, end, fill(true));
    }

    private static long rowsIfPlain(TreeReader tree, Node parent, int slot) {
        return tree.deltas().of(parent.childPage(slot)) == null ? parent.rows(slot) : Long.MAX_VALUE;
    }

    /** Evening out the last two keeps each row that comes to a full leaf from getting one to itself. A run needs no help. */
    private List<NodeEditor> fill(boolean evensOut) {
        List<NodeEditor> leaves = new ArrayList<>();
        for (int from = 0, all = rows.count(), to; from < all; from = to) {
            to = rows.fitting(from, all);
            if (evensOut && to < all && all - to < to - from) {
                int half = rows.middle(from, all);
                to = rows.fitting(from, half < to && rows.fitting(half, all) == all ? half : to);
            }
            NodeEditor leaf = new NodeEditor();
            frames.addUnplaced(leaf);
            leaf.format(0);
            rows.fillWithFitting(leaf, from, to);
            leaf.finish();
            leaves.add(leaf);
        }
        return leaves;
    }

    /** Gives back the memory of all that was poured. */
    @Override
    public void close() {
        beforehand.clear();
        frames.clear();
    }
}
