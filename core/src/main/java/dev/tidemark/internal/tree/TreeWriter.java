package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.LargeValue;
import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.page.Purpose;

/** Changes one tree. After an exception the tree is undefined, and the work must be rolled back. */
public final class TreeWriter {
    /** As an expected id: write whatever is there. */
    public static final long ANY_ID = -1;
    /** As an expected id: write only if no row is there. */
    public static final long NO_ROW = 0;

    private final PageWriter pages;
    private final Merger merger;
    private final WritePath path;

    /** The rows that the changes so far should have left. */
    private long rows;

    public TreeWriter(PageWriter pages, Root root) {
        this.pages = pages;
        this.merger = new Merger(pages);
        this.path = new WritePath(pages, root);
        this.rows = Shape.of(pages.uncounted(), root).rows();
    }

    /** Throws if the tree does not hold the rows that it was given, so that the fault never reaches a commit. */
    public Shape checkedShape() {
        Shape shape = Shape.of(pages.uncounted(), root());
        Shape.require(shape.rows() == rows, "a tree would have lost or gained rows");
        return shape;
    }

    /** Adds rows that come in ascending order, with their ids. That packs the pages. */
    public void putAll(RowCursor source) {
        while (source.next()) {
            put(source.key(), source.id(), source.value(), NO_ROW);
        }
    }

    /** What a {@link PageWriter} must do to tree pages before it writes them. */
    public static PageWriter.Finisher finisher() {
        return new NodeEditor()::finish;
    }

    /** The tree under it is whole, and can be read. */
    public Root root() {
        path.countAppended();
        return path.root();
    }

    /** Writes a row if the one there now has {@code expectedId}, and returns whether it did. May keep {@code key}. */
    public boolean put(byte[] key, long id, byte[] value, long expectedId) {
        if (!isLarge(key, value) && expectedId <= NO_ROW && path.tryAppend(id, key, value)) {
            rows++;
            return true;
        }
        pages.startChange(root().page(), Purpose.GROWING);
        if (root().isEmpty()) {
            if (expectedId > NO_ROW) {
                return false;
            }
            plantRoot();
        }
        boolean replaces = path.find(key);
        if (expectedId != ANY_ID && expectedId != (replaces ? path.leaf().id(path.slot()) : NO_ROW)) {
            return false;
        }
        path.makePrivate();
        if (!replaces) {
            rows++;
            insert(key, id, value);
        } else if (path.leaf().canOverwrite(path.slot(), value.length)) {
            path.overwrite(id, value);
        } else {
            removeFoundRow();
            insert(key, id, value);
            path.rebalance(merger);
        }
        spillIfOverBudget();
        return true;
    }

    private void insert(byte[] key, long id, byte[] value) {
        boolean isLarge = isLarge(key, value);
        byte[] storedValue = isLarge ? LargeValue.write(pages, value) : value;
        while (!path.leaf().hasRoomForRow(key.length, storedValue.length, isLarge)) {
            path.makeRoom(key);
            path.find(key);
        }
        path.insert(id, key, storedValue, isLarge);
    }

    private static boolean isLarge(byte[] key, byte[] value) {
        return Node.ID_BYTES + key.length + value.length > NodeEditor.MAX_CELL_BYTES;
    }

    private void plantRoot() {
        NodeEditor leaf = new NodeEditor();
        leaf.create(pages, 0);
        path.setRoot(new Root(leaf.page(), leaf.generation()));
    }

    /** Deletes a row if it has {@code expectedId}, and returns whether it did. */
    public boolean delete(byte[] key, long expectedId) {
        if (root().isEmpty() || !path.find(key)) {
            return false;
        }
        if (expectedId != ANY_ID && expectedId != path.leaf().id(path.slot())) {
            return false;
        }
        pages.startChange(root().page(), Purpose.MAKING_ROOM);
        path.makePrivate();
        rows--;
        removeFoundRow();
        path.rebalance(merger);
        spillIfOverBudget();
        return true;
    }

    private void removeFoundRow() {
        RangeDelete.releaseValue(pages, path.leaf(), path.slot());
        path.remove();
    }

    /** Deletes every row within {@code bounds}, and returns how many there were. */
    public long deleteRange(Bounds bounds) {
        long deleted = 0;
        Bounds rest = bounds;
        while (!root().isEmpty() && !rest.isEmpty()) {
            pages.startChange(root().page(), Purpose.MAKING_ROOM);
            RangeDelete pass = new RangeDelete(pages, merger, rest);
            path.setRoot(pass.run(root()));
            deleted += pass.deleted();
            rows -= pass.deleted();
            if (pass.deleted() > 0) {
                spillIfOverBudget();
            }
            byte[] resumeKey = pass.resumeKey();
            if (resumeKey == null) {
                break;
            }
            rest = rest.from(resumeKey);
        }
        return deleted;
    }

    private void spillIfOverBudget() {
        if (pages.isOverBudget()) {
            pages.writeOut();
        }
        if (pages.stopCachingIfFull()) {
            writeBack();
        }
    }

    /** Moves the tree's cached pages to the file. */
    public void writeBack() {
        if (root().isCached()) {
            pages.writeOut();
            pages.startWriteBack();
            NodeEditor top = new NodeEditor();
            top.load(pages, root().page(), root().generation());
            top.writeBack(pages);
            path.setRoot(new Root(top.page(), top.generation()));
            pages.writeOut();
        }
    }
}
