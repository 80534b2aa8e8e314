package dev.tidemark.internal.index;

import static dev.tidemark.internal.tree.TreeWriter.NO_ROW;

import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.page.Purpose;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Pieces;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.RowChange;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.tree.TreeReader;
import dev.tidemark.internal.tree.TreeWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes one index. After an exception it is undefined, and the work must be rolled back. */
public final class IndexEditor {
    /** As an expected id: write whatever is there. */
    public static final long ANY_ID = -1;

    /** As an expected id: write only if no row is there. */
    public static final long ABSENT = NO_ROW;

    private static final byte[] NO_VALUE = {};

    private final PageWriter pages;
    private final BufferRule bufferRule;
    private final Buffer before;
    private final TreeWriter main;
    private final TreeWriter pieces;
    private final TreeWriter young;
    private final TreeWriter hidden;
    private byte[] mergeFrom;
    private long writes;
    private long lastHiddenId;
    private boolean makesPieces = true;

    public IndexEditor(PageWriter pages, Root mainRoot, Root piecesRoot, Buffer buffer, BufferRule bufferRule) {
        this.pages = pages;
        this.bufferRule = bufferRule;
        before = buffer;
        main = new TreeWriter(pages, mainRoot, false);
        pieces = new TreeWriter(pages, piecesRoot, false);
        young = new TreeWriter(pages, buffer.young(), true);
        hidden = new TreeWriter(pages, buffer.hidden(), true);
        mergeFrom = buffer.mergeFrom();
        writes = buffer.writes();
    }

    /** From now on every large value gets pages of its own. */
    public void avoidPieces() {
        makesPieces = false;
    }

    public Root mainRoot() {
        return main.root();
    }

    public Root piecesRoot() {
        return pieces.root();
    }

    public Buffer buffer() {
        if (young.root().isEmpty() && hidden.root().isEmpty()) {
            return Buffer.EMPTY;
        }
        int pageCount = (int) (before.pages() + young.pagesGained() + hidden.pagesGained());
        return new Buffer(young.root(), hidden.root(), pageCount, mergeFrom, writes);
    }

    /** Valid until the next change. */
    public IndexView view() {
        return new IndexView(pages, mainRoot(), piecesRoot(), buffer());
    }

    /** Writes a row if the one there now has {@code expectedId}. Returns the way that it went, or null. A key that is in the buffer stays there even without {@code mayBuffer}. May keep {@code key}. */
    public @Nullable Route put(byte[] key, long id, byte[] value, long expectedId, boolean mayBuffer) {
        long youngId = young.find(key);
        if (youngId == NO_ROW) {
            return expectedId <= NO_ROW && main.tryAppend(key, id, value)
                    ? Route.DIRECT
                    : change(key, id, value, expectedId, mayBuffer);
        }
        if (!matches(expectedId, youngId)) {
            return null;
        }
        if (TreeWriter.isLarge(key, value)) {
            young.removeFound();
            return change(key, id, value, ANY_ID, false);
        }
        return buffer(key, NO_ROW, id, value);
    }

    /** Deletes a row if it has {@code expectedId}. Returns the way that it went, or null. */
    public @Nullable Route delete(byte[] key, long expectedId, boolean mayBuffer) {
        long youngId = young.find(key);
        if (youngId == NO_ROW) {
            return change(key, NO_ROW, null, expectedId, mayBuffer);
        }
        if (!matches(expectedId, youngId)) {
            return null;
        }
        return buffer(key, NO_ROW, NO_ROW, null);
    }

    /** Puts, or with no value deletes, a key that {@code young} has just been found to lack. */
    private @Nullable Route change(byte[] key, long id, byte @Nullable [] value, long expectedId, boolean mayBuffer) {
        long mainId = main.find(key);
        boolean isHidden = mainId != NO_ROW && hidden.find(key) != NO_ROW;
        long liveId = isHidden ? NO_ROW : mainId;
        if (!matches(expectedId, liveId) || (value == null && liveId == NO_ROW)) {
            return null;
        }
        if (liveId != NO_ROW && main.isFoundLeafHalfIn(hidden)) {
            dropHiddenRows(main.foundLeafKeys());
            main.find(key);
        } else if (mayBuffer
                && main.isFoundPlaceCold(bufferRule.minLeaves(), bufferRule.maxRowBytes())
                && !main.isFoundRowLarge()
                && (value == null || !TreeWriter.isLarge(key, value))) {
            main.checkFoundRow();
            return buffer(key, liveId, id, value);
        }
        if (isHidden) {
            hidden.removeFound();
        }
        return changeMain(key, id, value);
    }

    /** The main tree has just been asked for the key. */
    private Route changeMain(byte[] key, long id, byte @Nullable [] value) {
        boolean hadPieces = main.isFoundRowInPieces();
        boolean getsPieces = value != null && makesPieces && Pieces.suit(key, value);
        if (value == null) {
            main.removeFound();
        } else if (getsPieces) {
            main.putFoundInPieces(key, id, value.length);
        } else {
            main.putFound(key, id, value, Purpose.GROWING);
        }
        end(Route.DIRECT);
        if (hadPieces) {
            pieces.deleteRange(Pieces.of(key, key));
        }
        if (value != null && getsPieces) {
            Pieces.write(pieces, key, id, value);
        }
        return Route.DIRECT;
    }

    /** Puts in the buffer or, with no value, deletes there. Each tree that changes has just been asked for the key. */
    private Route buffer(byte[] key, long hiddenId, long id, byte @Nullable [] value) {
        if (hiddenId != NO_ROW) {
            hidden.putFound(key, hiddenId, NO_VALUE, value == null ? Purpose.MAKING_ROOM : Purpose.GROWING);
        }
        if (value != null) {
            young.putFound(key, id, value, Purpose.GROWING);
        } else if (hiddenId == NO_ROW) {
            young.removeFound();
        }
        lastHiddenId = hiddenId;
        return end(Route.BUFFERED);
    }

    /** The id of the main row that the last buffered change hid, or 0. */
    public long lastHiddenId() {
        return lastHiddenId;
    }

    /** Repeats a buffered change. Knowing what it hid, this reads no page of the main tree, which after a restart is on the disk. */
    public void replayBuffered(byte[] key, long hiddenId, long id, byte @Nullable [] value) {
        if (hiddenId != NO_ROW) {
            hidden.find(key);
        }
        boolean isYoung = (value != null || hiddenId == NO_ROW) && young.find(key) != NO_ROW;
        if (value == null ? hiddenId == NO_ROW && !isYoung : TreeWriter.isLarge(key, value)) {
            throw new IllegalArgumentException("it has a change that no buffer could have taken");
        }
        buffer(key, hiddenId, id, value);
    }

    private static boolean matches(long expectedId, long id) {
        return expectedId == ANY_ID || expectedId == id;
    }

    /** Keeps a leaf from filling with hidden rows, which every read of it would step over. */
    private void dropHiddenRows(Bounds keys) {
        for (RowChange row : changesIn(hidden, keys, false)) {
            main.apply(row);
        }
        hidden.deleteRange(keys);
    }

    private Route end(Route taken) {
        writes += taken == Route.BUFFERED ? 1 : 0;
        main.spill();
        young.spill();
        hidden.spill();
        return taken;
    }

    /** Deletes every row within {@code bounds}, and returns how many there were. */
    public long deleteRange(Bounds bounds) {
        // A delete that finds no row is not logged, so it must not remove hidden ones either.
        if (!hidden.root().isEmpty() && view().keyAt(bounds, false, 0) == null) {
            return 0;
        }
        if (!pieces.root().isEmpty()) {
            deletePieces(bounds);
        }
        return main.deleteRange(bounds) - hidden.deleteRange(bounds) + young.deleteRange(bounds);
    }

    /** Goes by the rows within the bounds, since a bound that is longer than a key can lie between a row and its pieces. */
    private void deletePieces(Bounds bounds) {
        TreeReader rows = new TreeReader(pages.checking(), main.root());
        Bounds keys = Bounds.ALL.from(bounds.low()).before(bounds.high());
        byte[] first = rows.keyAt(keys, false, 0);
        byte[] last = rows.keyAt(keys, true, 0);
        if (first != null && last != null) {
            pieces.deleteRange(Pieces.of(first, last).withIds(bounds.idAbove(), bounds.idAtMost()));
        }
    }

    /** Frees every page, also where only hidden rows are left. */
    public void clear() {
        List.of(main, pieces, young, hidden).forEach(tree -> tree.deleteRange(Bounds.ALL));
    }

    /** The keys to {@link #merge} next: at most {@code rows} of each buffered tree, and at least one of a buffer that has any. */
    public Bounds nextToMerge(int rows) {
        Bounds rest = Bounds.ALL.from(mergeFrom);
        if (bufferedKeyAt(rest, 0) == null) {
            rest = Bounds.ALL;
        }
        byte[] end = bufferedKeyAt(rest, rows);
        return end == null ? rest : rest.before(end);
    }

    private byte @Nullable [] bufferedKeyAt(Bounds keys, int skipped) {
        return IndexView.nearer(
                new TreeReader(pages, young.root()).keyAt(keys, false, skipped),
                new TreeReader(pages, hidden.root()).keyAt(keys, false, skipped),
                false);
    }

    /** Moves the buffered changes to these keys into the main tree. No read can tell. Returns how many there were. */
    public int merge(byte[] low, byte[] high) {
        Bounds keys = Bounds.ALL.from(low).before(high);
        List<RowChange> puts = changesIn(young, keys, true);
        List<RowChange> deletes = changesIn(hidden, keys, false);
        main.applyAll(union(puts, deletes));
        young.deleteRange(keys);
        hidden.deleteRange(keys);
        mergeFrom = high;
        return puts.size() + deletes.size();
    }

    private List<RowChange> changesIn(TreeWriter tree, Bounds keys, boolean withValues) {
        List<RowChange> changes = new ArrayList<>();
        for (RowCursor row = new TreeReader(pages.checking(), tree.root()).cursor(keys, false); row.next(); ) {
            changes.add(new RowChange(row.key(), row.id(), withValues ? row.value() : null));
        }
        return changes;
    }

    /** In key order. A put replaces the row itself, so the delete of its key is left out. */
    private static List<RowChange> union(List<RowChange> puts, List<RowChange> deletes) {
        List<RowChange> all = new ArrayList<>(puts.size() + deletes.size());
        int next = 0;
        for (RowChange put : puts) {
            int order;
            while (next < deletes.size()
                    && (order = Arrays.compareUnsigned(deletes.get(next).key(), put.key())) <= 0) {
                if (order < 0) {
                    all.add(deletes.get(next));
                }
                next++;
            }
            all.add(put);
        }
        all.addAll(deletes.subList(next, deletes.size()));
        return all;
    }

    /** Moves the cached pages of the main tree and the pieces to the file, and perhaps the buffer's. */
    public void writeBack(boolean withBuffer) {
        main.writeBack();
        pieces.writeBack();
        if (withBuffer) {
            young.writeBack();
            hidden.writeBack();
        }
    }

    public void rebuildDeepTrees() {
        List.of(main, pieces, young, hidden).forEach(TreeWriter::rebuildIfTooDeep);
    }

    /** Throws if a tree does not hold the rows that it was given. */
    @SuppressWarnings("ShortCircuitBoolean") // Each is checked.
    public boolean checkAndTellIfTooDeep() {
        return main.checkAndTellIfTooDeep()
                | pieces.checkAndTellIfTooDeep()
                | young.checkAndTellIfTooDeep()
                | hidden.checkAndTellIfTooDeep();
    }
}
