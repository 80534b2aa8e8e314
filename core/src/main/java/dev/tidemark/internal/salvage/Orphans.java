package dev.tidemark.internal.salvage;

import dev.tidemark.internal.migration.OldFormats;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Branch;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.TreePage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The leaves below inner pages that cannot be read. Each page is used or free, so a leaf that is not free and that no
 * tree reaches is one of them. It goes to the lost page whose bounds hold it, if there is just one.
 */
final class Orphans {
    private final PageCopies pages;
    private final BitSet explained;
    private final List<Branch> lostParents = new ArrayList<>();
    private final Map<Root, List<Branch>> byParent = new HashMap<>();

    Orphans(PageCopies pages, Origin origin) {
        this.pages = pages;
        explained = (BitSet) origin.manifest().free().clone();
        origin.manifest().catalog().indexes().forEach((name, index) -> reach(index.root(), index.pieces()));
        OldFormats.buffersOf(origin.manifest()).forEach(buffer -> reach(buffer.young(), buffer.hidden()));

        int end = lostParents.isEmpty() ? 0 : pages.pageCount();
        for (int page = explained.nextClearBit(HeaderSlots.COUNT);
                page < end;
                page = explained.nextClearBit(page + 1)) {
            PageCopies.Stamp stamp = pages.stampOf(page);
            if (stamp != null && stamp.isLeaf() && stamp.generation() <= origin.generation()) {
                place(new TreePage(pages, new Root(page, stamp.generation())).describeLeaf());
            }
        }
    }

    private void reach(Root... roots) {
        Stream.of(roots).filter(root -> !root.isEmpty()).forEach(root -> reach(Branch.of(root)));
    }

    private void reach(Branch branch) {
        explained.set(branch.top().page());
        if (!branch.isLeaf()) {
            try {
                new TreePage(pages, branch.top()).children(branch.bounds()).forEach(this::reach);
            } catch (PageCopies.UnreadableException lost) {
                lostParents.add(branch);
            }
        }
    }

    private void place(Branch leaf) {
        List<Branch> parents = lostParents.stream()
                .filter(parent -> holds(parent.bounds(), leaf.bounds()))
                .limit(2)
                .toList();
        if (parents.size() == 1) {
            byParent.computeIfAbsent(parents.get(0).top(), parent -> new ArrayList<>())
                    .add(leaf);
        }
    }

    private static boolean holds(Bounds outer, Bounds inner) {
        return outer.idAbove() <= inner.idAbove()
                && inner.idAtMost() <= outer.idAtMost()
                && Arrays.compareUnsigned(outer.low(), inner.low()) <= 0
                && Arrays.compareUnsigned(inner.high(), outer.high()) <= 0;
    }

    /** In key order. Only a lost write can have left two that overlap, and then one is dropped. */
    List<Branch> below(Branch parent) {
        List<Branch> found = new ArrayList<>(byParent.getOrDefault(parent.top(), List.of()));
        found.sort(Comparator.comparing(leaf -> leaf.bounds().low(), Arrays::compareUnsigned));
        List<Branch> leaves = new ArrayList<>();
        byte[] reached = parent.bounds().low();
        for (Branch leaf : found) {
            if (Arrays.compareUnsigned(reached, leaf.bounds().low()) <= 0) {
                leaves.add(leaf);
                reached = leaf.bounds().high();
            }
        }
        return leaves;
    }
}
