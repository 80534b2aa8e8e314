package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.LargeValue;
import dev.tidemark.internal.page.PageSource;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Steps through the matching rows of a tree without allocating. It copies a batch of cells at a time into an array and
 * serves rows from there. That streams memory well, makes each access an array read, and lets one check by the
 * {@link ReadGuard} cover the batch.
 */
public final class RowCursor {
    private static final int BATCH_BYTES = 2048;
    private static final int MAX_LISTED = 64;
    private static final int NO_ROW = -1;
    private static final int LARGE = -1;

    private final Walk walk;
    private final Bounds bounds;
    private final boolean reversed;
    private final ReadGuard guard;
    private final LargeValue large;
    private final byte[] batch = new byte[BATCH_BYTES];
    private final byte[] word = new byte[Long.BYTES];

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a batch allocates nothing.
    private final BooleanSupplier nextBatch = this::nextBatch;

    private byte[] startCut;
    private boolean isStarted;
    private boolean isInLeaf;
    private boolean isClosed;
    /** Thrown again until the next seek, since going on would skip the rows that could not be read. */
    private @Nullable RuntimeException broken;

    /** The end of a batch of equal cells, {@code step} bytes apart. In any other batch, the current cell. */
    private int lastCell = NO_ROW;

    private int step;

    /** The rows of any other batch: cell, key length and inline length, 16 bits each. */
    private long[] listed = {};

    private int listedCount;
    private int nextListed;

    private int cell = NO_ROW;
    private int keyLength;
    private int inlineLength;

    public RowCursor(PageSource pages, Root root, Bounds bounds, boolean reversed, ReadGuard guard) {
        this(pages, new LeafWalk(pages, root, bounds, reversed), bounds, reversed, guard);
    }

    /** Over the rows of {@code base} whose keys are not in {@code removed}, and those of {@code added}. */
    public static RowCursor overlaid(
            PageSource pages, Root base, Root removed, Root added, Bounds bounds, boolean reversed, ReadGuard guard) {
        Walk walk = new OverlayWalk(
                new LeafWalk(pages, base, bounds, reversed),
                new LeafWalk(pages, removed, bounds, reversed),
                new LeafWalk(pages, added, bounds, reversed),
                reversed);
        return new RowCursor(pages, walk, bounds, reversed, guard);
    }

    private RowCursor(PageSource pages, Walk walk, Bounds bounds, boolean reversed, ReadGuard guard) {
        this.walk = walk;
        this.bounds = bounds;
        this.reversed = reversed;
        this.guard = guard;
        this.large = new LargeValue(pages);
        this.startCut = reversed ? bounds.high() : bounds.low();
    }

    /** Goes to the gap between the keys below {@code cut} and the rest, or to the start of the bounds if later. */
    public void seek(byte[] cut) {
        if (reversed) {
            startCut = bounds.hasHigh() ? KeyBytes.min(cut, bounds.high()) : cut;
        } else {
            startCut = bounds.hasLow() ? KeyBytes.max(cut, bounds.low()) : cut;
        }
        isStarted = false;
        broken = null;
        leaveRow();
    }

    /** Leaves the row for good. */
    public void close() {
        leaveRow();
        isClosed = true;
    }

    public void requireOpen() {
        if (isClosed) {
            throw new IllegalStateException("The cursor is closed");
        }
    }

    private void leaveRow() {
        lastCell = NO_ROW;
        listedCount = 0;
        cell = NO_ROW;
        inlineLength = 0;
    }

    public boolean next() {
        if (cell != lastCell) {
            cell += step;
            return true;
        }
        return nextListed < listedCount ? takeListed() : OutOfLine.call(nextBatch);
    }

    private boolean takeListed() {
        long row = listed[nextListed++];
        cell = (int) (row >>> 32);
        lastCell = cell;
        keyLength = (char) (row >>> 16);
        inlineLength = (short) row;
        return true;
    }

    private boolean nextBatch() {
        requireOpen();
        leaveRow();
        if (broken != null) {
            throw broken;
        }
        try {
            guard.enter();
            boolean found = fill();
            guard.validate();
            return found;
        } catch (RuntimeException | InternalError failure) {
            leaveRow();
            broken = guard.explain(failure);
            throw broken;
        } finally {
            guard.exit();
        }
    }

    private boolean fill() {
        if (!isStarted) {
            isStarted = true;
            isInLeaf = walk.start(startCut);
        }
        while (isInLeaf) {
            if (walk.from >= walk.to) {
                isInLeaf = walk.next();
            } else if (walk.leaf().stride != 0 && !bounds.limitsIds()) {
                fillStrided(walk.leaf());
                return true;
            } else if (fillListed(walk.leaf())) {
                return takeListed();
            }
        }
        return false;
    }

    private void fillStrided(Node leaf) {
        int rows = Math.min(walk.to - walk.from, BATCH_BYTES / leaf.stride);
        take(leaf, rows);
        int span = (rows - 1) * leaf.stride;
        step = reversed ? -leaf.stride : leaf.stride;
        cell = reversed ? span : 0;
        lastCell = span - cell;
        keyLength = leaf.fixedKeyLength;
        inlineLength = leaf.stride - Node.ID_BYTES - keyLength;
    }

    private boolean fillListed(Node leaf) {
        if (listed.length == 0) {
            listed = new long[MAX_LISTED];
        }
        int rows = Math.min(walk.to - walk.from, MAX_LISTED);
        while (bytesOfNext(leaf, rows) > BATCH_BYTES) {
            rows = Math.max(1, Math.min(rows - 1, rows * BATCH_BYTES / bytesOfNext(leaf, rows)));
        }
        int first = take(leaf, rows);
        int origin = leaf.start(first);
        nextListed = 0;
        for (int i = 0; i < rows; i++) {
            int slot = reversed ? first + rows - 1 - i : first + i;
            int at = leaf.start(slot) - origin;
            if (bounds.admits(KeyBytes.getLong(batch, at))) {
                int keyBytes = leaf.keyLength(slot);
                int inline = leaf.isLarge(slot) ? LARGE : leaf.start(slot + 1) - origin - at - Node.ID_BYTES - keyBytes;
                listed[listedCount++] = ((long) at << 32) | ((long) keyBytes << 16) | (inline & 0xFFFF);
            }
        }
        return listedCount > 0;
    }

    private int bytesOfNext(Node leaf, int rows) {
        int first = reversed ? walk.to - rows : walk.from;
        int bytes = leaf.start(first + rows) - leaf.start(first);
        // One cell always fits, unless the page is being reused; then the copy fails and the guard says why.
        return rows == 1 ? Math.min(bytes, BATCH_BYTES) : bytes;
    }

    /** Copies the leaf's next rows into the batch, and returns the lowest slot among them. */
    private int take(Node leaf, int rows) {
        int first = reversed ? walk.to - rows : walk.from;
        leaf.copyCells(first, first + rows, batch);
        if (reversed) {
            walk.to -= rows;
        } else {
            walk.from += rows;
        }
        return first;
    }

    private int cell() {
        if (cell < 0) {
            throw new IllegalStateException("The cursor is not on a row: next() must have returned true");
        }
        return cell;
    }

    public long id() {
        return KeyBytes.getLong(batch, cell());
    }

    /** The array that holds the current key, at {@link #keyOffset}. */
    public byte[] keyArray() {
        return batch;
    }

    public int keyOffset() {
        return cell() + Node.ID_BYTES;
    }

    public byte[] key() {
        return Arrays.copyOfRange(batch, keyOffset(), valueOffset());
    }

    private int valueOffset() {
        return keyOffset() + keyLength;
    }

    public int valueLength() {
        int offset = valueOffset();
        return inlineLength == LARGE ? large.at(batch, offset).length() : inlineLength;
    }

    public long valueLong(int offset) {
        if (offset >= 0 && offset <= inlineLength - Long.BYTES) {
            return KeyBytes.getLong(batch, cell + Node.ID_BYTES + keyLength + offset);
        }
        copyValue(offset, word, 0, Long.BYTES);
        return KeyBytes.getLong(word, 0);
    }

    public byte[] value() {
        if (inlineLength != LARGE) {
            return Arrays.copyOfRange(batch, valueOffset(), valueOffset() + inlineLength);
        }
        byte[] value = new byte[valueLength()];
        copyValue(0, value, 0, value.length);
        return value;
    }

    public void copyValue(int offset, byte[] target, int targetOffset, int length) {
        Objects.checkFromIndexSize(offset, length, valueLength());
        if (inlineLength != LARGE) {
            System.arraycopy(batch, valueOffset() + offset, target, targetOffset, length);
            return;
        }
        Objects.checkFromIndexSize(targetOffset, length, target.length);
        try {
            guard.enter();
            large.at(batch, valueOffset()).copy(offset, target, targetOffset, length);
            guard.validate();
        } catch (RuntimeException | InternalError failure) {
            throw guard.explain(failure);
        } finally {
            guard.exit();
        }
    }
}
