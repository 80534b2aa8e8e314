package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Entry;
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
    public static final int DIRECT_WORDS = Packing.MAX_WORDS;

    private static final int BATCH_BYTES = 2048;
    private static final int MAX_LISTED = 64;
    private static final int NO_ROW = -1;
    private static final int LARGE = -1;
    private static final long FROM_DELTA = 1L << 63;
    private static final Packing UNPACKED = new Packing();

    static {
        UNPACKED.clear();
    }

    private final LeafWalk walk;
    private final Bounds bounds;
    private final boolean reversed;
    private final ReadGuard guard;
    private final PageSource pages;
    private final Root pieces;
    private final byte[] batch = new byte[BATCH_BYTES];
    private final Packing packing = new Packing();
    private final long[] words = packing.table;

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a batch allocates nothing.
    private final BooleanSupplier nextBatch = this::nextBatch;

    private @Nullable LargeValueReader large;
    private byte[] word = KeyBytes.START;
    private byte[] startCut;
    private boolean isStarted;
    private boolean isInLeaf;
    private boolean isClosed;
    /** Thrown again until the next seek, since going on would skip the rows that could not be read. */
    private @Nullable RuntimeException broken;

    /** The end of a batch of equal cells, {@code step} bytes apart. In any other batch, the current cell. */
    private int lastCell = NO_ROW;

    private int step;

    /** The rows of any other batch: the bit for a delta's row, and then cell, key length and inline length, 16 bits each. */
    private long[] listed = {};

    /** Kept here while the cursor is on a delta's row, which is not packed. */
    private @Nullable Packing leafPacking;

    private boolean isOnDeltaRow;
    private int listedCount;
    private int nextListed;

    private int cell = NO_ROW;
    private int keyLength;
    private int inlineLength;

    /** Where the value starts in its cell. */
    private int valueStart;

    private byte[] key = KeyBytes.START;
    private int cellOfKey = NO_ROW;

    RowCursor(TreeReader tree, Bounds bounds, boolean reversed, ReadGuard guard) {
        this.walk = new LeafWalk(tree, bounds, reversed);
        this.bounds = bounds;
        this.reversed = reversed;
        this.guard = guard;
        this.pages = tree.pages();
        this.pieces = tree.pieces();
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
        cellOfKey = NO_ROW;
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
        if (row < 0 != isOnDeltaRow) {
            isOnDeltaRow = row < 0;
            packing.copyFrom(isOnDeltaRow ? UNPACKED : Objects.requireNonNull(leafPacking));
        }
        cell = (char) (row >>> 32);
        lastCell = cell;
        keyLength = (char) (row >>> 16);
        inlineLength = (short) row;
        valueStart = Node.ID_BYTES + keyLength - packing.savedBytes;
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
            } else if (walk.rows.isPlain && walk.rows.leaf.stride != 0 && !bounds.limitsIds()) {
                fillStrided(walk.rows.leaf);
                return true;
            } else if (fillListed(walk.rows)) {
                return takeListed();
            }
        }
        return false;
    }

    private void fillStrided(Node leaf) {
        int rows = Math.min(walk.to - walk.from, BATCH_BYTES / leaf.stride);
        int first = reversed ? walk.to - rows : walk.from;
        take(leaf, first, first + rows, rows);
        int span = (rows - 1) * leaf.stride;
        step = reversed ? -leaf.stride : leaf.stride;
        cell = reversed ? span : 0;
        lastCell = span - cell;
        keyLength = leaf.fixedKeyLength;
        valueStart = Node.ID_BYTES + keyLength - leaf.savedBytes;
        inlineLength = leaf.stride - valueStart;
    }

    /** The leaf's cells go to the start of the batch, with any that are hidden among them, and the delta's follow. */
    private boolean fillListed(MergedLeaf rows) {
        Node leaf = rows.leaf;
        byte[] entries = rows.delta.bytes;
        int most = Math.min(walk.to - walk.from, MAX_LISTED);
        int first = reversed ? walk.to - 1 : walk.from;
        int direction = reversed ? -1 : 1;
        int from = leaf.count;
        int to = 0;
        int taken = 0;
        for (int leafBytes = 0, deltaBytes = 0; taken < most; taken++) {
            int source = rows.source(first + taken * direction);
            if (source >= 0) {
                leafBytes = leaf.start(Math.max(to, source + 1)) - leaf.start(Math.min(from, source));
            } else {
                deltaBytes += Entry.end(entries, ~source) - ~source - Entry.CELL;
            }
            // One cell always fits, unless the page is being reused; then the copy fails and the guard says why.
            if (taken > 0 && leafBytes + deltaBytes > BATCH_BYTES) {
                break;
            }
            if (source >= 0) {
                from = Math.min(from, source);
                to = Math.max(to, source + 1);
            }
        }
        from = Math.min(from, to);
        take(leaf, from, to, taken);

        if (listed.length == 0) {
            listed = new long[MAX_LISTED];
        }
        if (!rows.isPlain) {
            leafPacking = leafPacking == null ? new Packing() : leafPacking;
            leafPacking.copyFrom(packing);
        }
        nextListed = 0;
        for (int i = 0, origin = leaf.start(from), end = leaf.start(to) - origin; i < taken; i++) {
            int source = rows.source(first + i * direction);
            if (source >= 0) {
                list(
                        0,
                        leaf.start(source) - origin,
                        leaf.keyLength(source),
                        leaf.isLarge(source) ? LARGE : leaf.storedLength(source));
            } else {
                int length = Entry.end(entries, ~source) - ~source - Entry.CELL;
                System.arraycopy(entries, ~source + Entry.CELL, batch, end, length);
                list(FROM_DELTA, end, Entry.keyLength(entries, ~source), Entry.valueLength(entries, ~source));
                end += length;
            }
        }
        return listedCount > 0;
    }

    private void list(long flag, int at, int keyBytes, int inline) {
        if (bounds.admits(KeyBytes.getLong(batch, at))) {
            listed[listedCount++] = flag | ((long) at << 32) | ((long) keyBytes << 16) | (inline & 0xFFFF);
        }
    }

    /** Copies the leaf's cells from slot {@code from} to before {@code to} into the batch, and passes so many rows. */
    private void take(Node leaf, int from, int to, int rows) {
        leaf.copyCells(from, to, batch, 0);
        packing.copyFrom(leaf);
        isOnDeltaRow = false;
        if (reversed) {
            walk.to -= rows;
        } else {
            walk.from += rows;
        }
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

    /** Eight bytes of the key, from eight times {@code word}, which is below {@link #DIRECT_WORDS}. */
    public long keyWord(int word) {
        return Packing.word(words, batch, cell(), word);
    }

    /** An array that starts with the key, until the cursor moves. */
    public byte[] keyArray() {
        if (cellOfKey != cell()) {
            if (key.length < keyLength) {
                key = new byte[Math.min(2 * keyLength, KeyBytes.MAX_LENGTH)];
            }
            packing.unpack(batch, cell, key, 0, keyLength);
            cellOfKey = cell;
        }
        return key;
    }

    public byte[] key() {
        byte[] copy = new byte[keyLength];
        packing.unpack(batch, cell(), copy, 0, copy.length);
        return copy;
    }

    private int valueOffset() {
        return cell() + valueStart;
    }

    private LargeValueReader large() {
        if (large == null) {
            large = new LargeValueReader(pages, pieces);
        }
        return large.at(keyArray(), keyLength, id(), batch, valueOffset());
    }

    boolean isInPieces() {
        return inlineLength == LARGE && Pieces.isReference(batch, valueOffset());
    }

    public int valueLength() {
        cell();
        return inlineLength == LARGE ? large().length() : inlineLength;
    }

    public long valueLong(int offset) {
        if (offset >= 0 && offset <= inlineLength - Long.BYTES) {
            return KeyBytes.getLong(batch, cell + valueStart + offset);
        }
        if (word.length == 0) {
            word = new byte[Long.BYTES];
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
            large().copy(offset, target, targetOffset, length);
            guard.validate();
        } catch (RuntimeException | InternalError failure) {
            throw guard.explain(failure);
        } finally {
            guard.exit();
        }
    }
}
