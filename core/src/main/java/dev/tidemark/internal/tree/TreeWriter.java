package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.CheckedCopy;
import dev.tidemark.internal.page.LargeValue;
import dev.tidemark.internal.page.PageStream;
import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.page.Purpose;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Changes one tree. A row is changed in three calls: {@link #find}, {@link #putFound} or {@link #removeFound}, and {@link
 * #spill}, which ends what any tree had found. After an exception the tree is undefined, and the work must be rolled back.
 */
public final class TreeWriter {
    /** As an id: there is no such row. */
    public static final long NO_ROW = 0;

    private static final long UNCOUNTED = -1;
    static final int FEW_ROWS = 8;

    private final PageWriter pages;
    private final boolean isBuffer;
    private final Merger merger;
    private final WritePath path;
    private boolean isFound;
    private boolean mayNeedSpill;
    private long pagesGained;

    /** The rows that the changes so far should have left. */
    private long rows = UNCOUNTED;

    /** A buffer lives in memory as far as there is room. Its rows soon move on, so its leaves are neither packed nor shared. */
    public TreeWriter(PageWriter pages, Root root, boolean isBuffer) {
        this.pages = pages;
        this.isBuffer = isBuffer;
        this.merger = new Merger(pages);
        this.path = new WritePath(pages, merger, root);
    }

    /** What a {@link PageWriter} must do to tree pages before it writes them. */
    public static PageWriter.Finisher finisher() {
        // A new editor each time, since one that was kept would keep its last page's memory.
        return (pages, page, generation) -> new NodeEditor().finish(pages, page, generation);
    }

    /** Whether the value is too long for a cell. */
    public static boolean isLarge(byte[] key, byte[] value) {
        return Node.ID_BYTES + key.length + value.length > NodeEditor.MAX_CELL_BYTES;
    }

    /** The tree under it is whole, and can be read. */
    public Root root() {
        path.countAppended();
        return path.root();
    }

    public long pagesGained() {
        return pagesGained;
    }

    /** Throws if the tree does not hold the rows that it was given, so that the fault never reaches a commit. */
    public boolean checkAndTellIfTooDeep() {
        if (rows == UNCOUNTED) {
            return false;
        }
        Shape shape = Shape.of(pages.uncounted(), root());
        Shape.require(shape.rows() == rows, "a tree would have lost or gained rows");
        return shape.isTooDeep();
    }

    /** Adds a row if it follows the last one written and fits beside it, and returns whether it did. May keep {@code key}. */
    public boolean tryAppend(byte[] key, long id, byte[] value) {
        boolean isAppended = !isLarge(key, value) && path.tryAppend(id, key, value);
        rows += isAppended ? 1 : 0;
        return isAppended;
    }

    /** Moves to where the key is or would go, and returns its row's id or {@link #NO_ROW}. */
    public long find(byte[] key) {
        isFound = !path.root().isEmpty() && path.find(key);
        return isFound ? path.leaf().id(path.slot()) : NO_ROW;
    }

    /** Whether a change to what was found would cost a page to itself, in a tree of about {@code minLeaves} or more, among rows of at most {@code maxRowBytes}. */
    public boolean isFoundPlaceCold(int minLeaves, int maxRowBytes) {
        return !path.root().isEmpty()
                && path.leaf().start(path.leaf().count) <= (long) maxRowBytes * path.leaf().count
                && path.roughLeafCount() >= minLeaves
                && !path.isInLastLeaf()
                && !pages.touch(path.leaf());
    }

    /** For a row that was found, whose id is to be stored in another tree. */
    public void checkFoundRow() {
        if (isFound) {
            pages.check(path.leaf());
        }
    }

    public boolean isFoundRowInPieces() {
        return isFound && path.leaf().isInPieces(path.slot());
    }

    public boolean isFoundRowLarge() {
        return isFound && path.leaf().isLarge(path.slot());
    }

    /** The keys from the first to the last of the leaf that was found. */
    public Bounds foundLeafKeys() {
        Node leaf = path.leaf();
        return Bounds.ALL.from(leaf.key(0)).before(KeyBytes.after(leaf.key(leaf.count - 1)));
    }

    /** Whether about half or more of the other rows in the leaf that was found have their keys in {@code other}, which has just found the same key. */
    public boolean isFoundLeafHalfIn(TreeWriter other) {
        Node leaf = path.leaf();
        if (leaf.count == 1 || other.path.root().isEmpty()) {
            return leaf.count == 1;
        }
        int half = (leaf.count + 1) / 2;
        if (leaf.count <= FEW_ROWS) {
            return new TreeReader(pages, other.root()).count(foundLeafKeys()) >= half;
        }
        // Looking at one leaf of the other tree is close enough. Such a stretch of it includes the place that was
        // found, so it reaches half its length to one side.
        Node others = other.path.leaf();
        int slot = other.path.slot();
        int reach = (half + 1) / 2;
        boolean reachesLeft = slot >= reach && others.compareKey(slot - reach, leaf, 0) >= 0;
        boolean reachesRight =
                slot + reach <= others.count && others.compareKey(slot + reach - 1, leaf, leaf.count - 1) <= 0;
        if (!reachesLeft && !reachesRight) {
            return false;
        }
        Bounds keys = foundLeafKeys();
        return others.lowerBound(keys.high()) - others.lowerBound(keys.low()) >= half;
    }

    int roomInFoundLeaf(int keyLength) {
        return path.root().isEmpty() ? 0 : path.leaf().roomForValue(keyLength);
    }

    /** Writes a row with the key that was found. May keep {@code key}. */
    public void putFound(byte[] key, long id, byte[] value, Purpose purpose) {
        startPut(key, purpose);
        if (isFound && path.leaf().canOverwrite(path.slot(), value.length)) {
            path.overwrite(id, value);
        } else {
            makeWay();
            boolean isLarge = isLarge(key, value);
            insert(key, id, isLarge ? LargeValue.write(pages, value) : value, isLarge);
        }
        endChange();
    }

    /** As {@link #putFound}, where the caller writes the value's {@link Pieces}. */
    public void putFoundInPieces(byte[] key, long id, int valueLength) {
        startPut(key, Purpose.GROWING);
        makeWay();
        insert(key, id, Pieces.reference(valueLength), true);
        endChange();
    }

    private void startPut(byte[] key, Purpose purpose) {
        startChange(purpose);
        if (path.root().isEmpty()) {
            NodeEditor leaf = new NodeEditor();
            leaf.create(pages, 0);
            path.setRoot(new Root(leaf.page(), leaf.generation()));
            path.find(key);
        }
        path.makePrivate();
    }

    /** First, so that the new value can have the old one's pages. */
    private void makeWay() {
        if (isFound) {
            removeRow();
        } else {
            rows++;
        }
    }

    private void insert(byte[] key, long id, byte[] storedValue, boolean isLarge) {
        while (!path.tryInsert(id, key, storedValue, isLarge, !isBuffer)) {
            if (!isBuffer && path.hasParent() && !path.continuesRun()) {
                new LeafRewrite(pages, path).insert(id, key, storedValue, isLarge);
                return;
            }
            path.makeRoom(key);
            path.find(key);
        }
        if (isFound) {
            path.rebalance();
        }
    }

    public void removeFound() {
        startChange(Purpose.MAKING_ROOM);
        path.makePrivate();
        rows--;
        removeRow();
        path.rebalance();
        endChange();
    }

    private void removeRow() {
        RangeDelete.releaseValue(pages, path.leaf(), path.slot());
        path.remove();
    }

    /** Makes changes that come in ascending order. No value may be large, nor may that of a row which they replace. */
    public void applyAll(List<RowChange> changes) {
        Queue<RowChange> left = new ArrayDeque<>(changes);
        while (!left.isEmpty()) {
            find(left.element().key());
            if (path.root().isEmpty() || !path.hasParent()) {
                apply(left.remove());
            } else {
                startChange(Purpose.GROWING);
                rows += new LeafRewrite(pages, path).applySome(left);
                endChange();
                spill();
            }
        }
    }

    /** Makes one change, and spills. */
    public void apply(RowChange change) {
        byte[] value = change.value();
        if (value == null) {
            if (find(change.key()) != NO_ROW) {
                removeFound();
            }
        } else if (!tryAppend(change.key(), change.id(), value)) {
            find(change.key());
            putFound(change.key(), change.id(), value, Purpose.GROWING);
        }
        spill();
    }

    /** Deletes every row within {@code bounds}, and returns how many there were. */
    public long deleteRange(Bounds bounds) {
        long deleted = 0;
        Bounds rest = bounds;
        while (!root().isEmpty() && !rest.isEmpty()) {
            startChange(Purpose.MAKING_ROOM);
            RangeDelete pass = new RangeDelete(pages, merger, rest);
            path.setRoot(pass.run(root()));
            endChange();
            deleted += pass.deleted();
            rows -= pass.deleted();
            mayNeedSpill = pass.deleted() > 0;
            spill();
            byte[] resumeKey = pass.resumeKey();
            if (resumeKey == null) {
                break;
            }
            rest = rest.from(resumeKey);
        }
        return deleted;
    }

    /** Copies the rows to a new tree if this one is too deep for them. No page may be private. */
    public void rebuildIfTooDeep() {
        if (Shape.of(pages.uncounted(), root()).isTooDeep()) {
            TreeWriter copy = new TreeWriter(pages, Root.EMPTY, isBuffer);
            CheckedCopy.run(pages.checking(), source -> {
                for (RowCursor row = new TreeReader(source, root()).cursor(Bounds.ALL, false); row.next(); ) {
                    copy.putKeepingPieces(row);
                }
            });
            rows = deleteRange(Bounds.ALL);
            pagesGained += copy.pagesGained;
            path.setRoot(copy.root());
        }
    }

    private void putKeepingPieces(RowCursor row) {
        byte[] key = row.key();
        if (row.isInPieces()) {
            find(key);
            putFoundInPieces(key, row.id(), row.valueLength());
            spill();
        } else {
            apply(new RowChange(key, row.id(), row.value()));
        }
    }

    private void startChange(Purpose purpose) {
        if (rows == UNCOUNTED) {
            rows = Shape.of(pages.uncounted(), root()).rows();
        }
        pages.startChange(root().page(), purpose, isBuffer);
        pagesGained -= pages.pagesGained();
    }

    private void endChange() {
        pagesGained += pages.pagesGained();
        mayNeedSpill = true;
    }

    /** Makes room in memory, if the changes since the last call have used it up. */
    public void spill() {
        if (mayNeedSpill) {
            mayNeedSpill = false;
            if (pages.isOverBudget()) {
                pages.writeOut();
            }
            if (pages.stopCachingIfFull()) {
                writeBack();
            }
        }
    }

    /** Moves the tree's cached pages to the file. */
    public void writeBack() {
        if (root().isCached()) {
            pages.writeOut();
            pages.startWriteBack();
            NodeEditor top = new NodeEditor();
            top.load(pages, root().page(), root().generation());
            try (PageStream stream = pages.stream()) {
                path.setRoot(new Root(top.writeBack(pages, stream), stream.generation()));
                stream.finish();
            }
        }
    }
}
