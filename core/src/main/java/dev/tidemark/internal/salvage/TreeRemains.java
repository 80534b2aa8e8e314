package dev.tidemark.internal.salvage;

import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.salvage.Finding.Kind;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Branch;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.RowChange;
import dev.tidemark.internal.tree.TreePage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that are left of one tree, in key order, and what was lost between them. */
final class TreeRemains {
    private static final String LOST_PIECE = "a piece of the value is missing";

    private final PageCopies pages;
    private final Orphans orphans;
    private final String index;
    private final Kind effectOfLoss;
    private final Deque<Branch> branches = new ArrayDeque<>();
    private final List<Finding> findings = new ArrayList<>();
    private @Nullable PieceRemains pieces;
    private @Nullable TreePage page;
    private int slot;

    /** {@code effectOfLoss} is what it means for the index that rows of this tree are lost. */
    TreeRemains(PageCopies pages, Orphans orphans, String index, Root root, Kind effectOfLoss) {
        this.pages = pages;
        this.orphans = orphans;
        this.index = index;
        this.effectOfLoss = effectOfLoss;
        if (!root.isEmpty()) {
            branches.add(Branch.of(root));
        }
    }

    /** The next row, or null after the last. */
    @Nullable
    RowChange next() {
        while (true) {
            TreePage current = page;
            if (current != null && slot < current.rows()) {
                RowChange row = read(current, slot++);
                if (row != null) {
                    return row;
                }
            } else if (branches.isEmpty()) {
                return null;
            } else {
                open(branches.pop());
            }
        }
    }

    /** For a main tree. A lost piece is reported as the loss of its row. */
    TreeRemains withPieces(Root root) {
        pieces = new PieceRemains(new TreeRemains(pages, orphans, index, root, effectOfLoss));
        return this;
    }

    private @Nullable RowChange read(TreePage leaf, int row) {
        byte[] key = leaf.key(row);
        long id = leaf.id(row);
        int length = leaf.lengthInPieces(row);
        String why;
        try {
            byte[] value = length == 0 ? leaf.value(row) : pieces == null ? null : pieces.valueOf(key, id, length);
            if (value != null) {
                return new RowChange(key, id, value);
            }
            why = pieces == null ? LOST_PIECE : pieces.lastDamage();
        } catch (PageCopies.UnreadableException largeValue) {
            why = largeValue.why();
        }
        report(effectOfLoss, new Bounds(key, KeyBytes.after(key), id - 1, id), 1, why);
        return null;
    }

    String lastCause() {
        return findings.isEmpty()
                ? LOST_PIECE
                : findings.get(findings.size() - 1).cause();
    }

    private void open(Branch branch) {
        List<Branch> children;
        try {
            TreePage opened = new TreePage(pages, branch.top());
            children = opened.children(branch.bounds());
            page = opened;
            slot = 0;
        } catch (PageCopies.UnreadableException lost) {
            children = orphans.below(branch);
            account(branch, children, lost.why());
        }
        for (int i = children.size() - 1; i >= 0; i--) {
            branches.push(children.get(i));
        }
    }

    /** No pointer vouches for an orphan's generation. Only the count in the page above the lost one can stand in for that. */
    private void account(Branch lost, List<Branch> found, String why) {
        long foundRows = found.stream().mapToLong(Branch::rows).sum();
        if (found.isEmpty()) {
            report(effectOfLoss, lost.bounds(), lost.rows(), why);
        } else if (foundRows != lost.rows()) {
            String cause = why + ". The leaves found without it may be too few, or out of date";
            report(Kind.MISSING_ROWS, lost.bounds(), Math.max(Branch.UNKNOWN, lost.rows() - foundRows), cause);
            report(Kind.DOUBTFUL_ROWS, lost.bounds(), lost.rows(), cause);
        }
    }

    private void report(Kind kind, Bounds bounds, long rows, String cause) {
        Finding finding = new Finding(kind, index, bounds, rows, cause);
        int last = findings.size() - 1;
        Finding joined = last < 0 ? null : findings.get(last).joinedWith(finding);
        if (joined == null) {
            findings.add(finding);
        } else {
            findings.set(last, joined);
        }
    }

    /** All of them once {@link #next} has returned null. */
    List<Finding> findings() {
        return findings;
    }
}
