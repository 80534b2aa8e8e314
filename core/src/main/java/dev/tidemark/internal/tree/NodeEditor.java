package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageCache;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.page.PageStream;
import dev.tidemark.internal.page.PageWriter;

/** Edits a private tree page in place, in the layout that {@link Node} shows. Most edits leave the heads until it is written. */
final class NodeEditor extends Node {
    /** Any two cells fit in one page, so a split always makes room. */
    static final int MAX_CELL_BYTES = 2024;

    private static final byte[] ZEROS = new byte[CAPACITY];

    /** Points at a new, empty, private page. */
    void create(PageWriter pages, int newLevel) {
        Shape.require(newLevel <= Shape.MAX_LEVEL, "a tree would have more levels than a page can record");
        pages.create(this, newLevel > 0);
        level = newLevel;
        PageFormat.setKind(buffer, base, newLevel + 1);
        setShape(0, 0);
        setCount(0);
    }

    void makePrivate(PageWriter pages) {
        pages.makePrivate(this, !isLeaf());
    }

    /** Moves this finished, cached page and those below it to the file, and returns its number there. */
    int writeBack(PageWriter pages, PageStream stream) {
        int[] moved = new int[isLeaf() ? 0 : count];
        for (int slot = 0; slot < moved.length; slot++) {
            if (PageCache.isCached(childPage(slot))) {
                NodeEditor child = new NodeEditor();
                child.loadChild(pages, this, slot);
                moved[slot] = child.writeBack(pages, stream);
            }
        }
        pages.writeBack(this, stream);
        for (int slot = 0; slot < moved.length; slot++) {
            if (moved[slot] != 0) {
                pointAt(slot, moved[slot], stream.generation());
            }
        }
        return page();
    }

    boolean isSparse() {
        return start(count) < CAPACITY / 4 && count < MAX_CELLS / 4;
    }

    boolean hasRoomForRow(int keyLength, int valueLength, boolean isLarge) {
        int cellBytes = ID_BYTES + keyLength + valueLength;
        return fits(1, cellBytes, !isLarge && keepsStride(cellBytes, keyLength));
    }

    boolean hasRoomForChild(int keyLength) {
        return fits(1, CHILD_BYTES + keyLength, false);
    }

    /** {@code extraBytes} is the key that an inner node's first cell gains when it stops being first. */
    boolean hasRoomFor(Node other, int extraBytes) {
        boolean strided = other.stride != 0 && keepsStride(other.stride, other.fixedKeyLength);
        return fits(other.count, other.start(other.count) + extraBytes, strided);
    }

    /** How many of a leaf's rows, from slot {@code from} to before {@code to}, {@link #appendRows} has room for. */
    int roomFor(Node source, int from, int to) {
        int sourceStride = source.strideOf(from, to);
        boolean strided = sourceStride != 0 && keepsStride(sourceStride, source.keyLength(from));
        int end = to;
        while (end > from && !fits(end - from, source.start(end) - source.start(from), strided)) {
            end--;
        }
        return end - from;
    }

    private boolean fits(int moreCells, int moreBytes, boolean strided) {
        int cells = count + moreCells;
        return cells <= MAX_CELLS
                && start(count) + moreBytes + headBytes(cells) + (strided ? 0 : cells * ENTRY_BYTES) <= CAPACITY;
    }

    private boolean keepsStride(int cellBytes, int keyLength) {
        return count == 0 || (stride == cellBytes && fixedKeyLength == keyLength);
    }

    void insertRow(int slot, long id, byte[] key, byte[] storedValue, boolean isLarge) {
        int cellBytes = ID_BYTES + key.length + storedValue.length;
        int strideBefore = stride;
        adoptShape(isLarge ? 0 : cellBytes, key.length);
        int shift = slot > 0 && slot < count && stride == strideBefore ? buffer.get(base + HEAD_SHIFT) : NO_HEADS;
        if (shift != NO_HEADS) {
            insertHead(slot, key, shift);
        }
        int cell = openCell(slot, cellBytes, key.length | (isLarge ? LARGE_BIT : 0));
        buffer.put(base + HEAD_SHIFT, (byte) shift);
        buffer.putLong(cell, id);
        put(cell + ID_BYTES, key);
        put(cell + ID_BYTES + key.length, storedValue);
    }

    /** A key between two others changes no other head. Making them all again would read every cell, long after it was copied. */
    private void insertHead(int slot, byte[] key, int shift) {
        int from = headsAt() - base;
        int to = from + headBytes(count) - headBytes(count + 1) - (stride == 0 ? ENTRY_BYTES : 0);
        move(from, to, 2 * slot);
        move(from + 2 * slot, to + 2 * slot + 2, 2 * (count - slot));
        long window = KeyBytes.window(key, (buffer.get(base + PREFIX_WORDS) & 0xFF) * Long.BYTES);
        buffer.putChar(base + to + 2 * slot, (char) ((window - buffer.getLong(base + HEAD_BASE)) >>> shift));
        for (int at = 2 * (count + 1); at < headBytes(count + 1); at += 2) {
            buffer.putChar(base + to + at, (char) MAX_HEAD);
        }
    }

    /** Whether the row's value is inline and has this length. */
    boolean canOverwrite(int slot, int valueLength) {
        return !isLarge(slot) && start(slot + 1) - start(slot) == ID_BYTES + keyLength(slot) + valueLength;
    }

    /** No key moves, so the heads stay right. */
    void overwrite(int slot, long id, byte[] value) {
        int cell = base + start(slot);
        buffer.putLong(cell, id);
        put(cell + ID_BYTES + keyLength(slot), value);
    }

    /** A bulk copy has a fixed cost that a few words do not repay. */
    private void put(int at, byte[] bytes) {
        if (bytes.length < Long.BYTES || bytes.length > 4 * Long.BYTES) {
            buffer.put(at, bytes);
            return;
        }
        int lastWord = bytes.length - Long.BYTES;
        for (int done = 0; done < lastWord; done += Long.BYTES) {
            buffer.putLong(at + done, KeyBytes.getLong(bytes, done));
        }
        buffer.putLong(at + lastWord, KeyBytes.getLong(bytes, lastWord));
    }

    void insertChild(int slot, byte[] key, Node child) {
        buffer.put(openCell(slot, CHILD_BYTES + key.length, key.length) + CHILD_BYTES, key);
        setChild(slot, child);
    }

    /** Keeps or takes up a stride if the cells to come have it, and otherwise changes to a directory. */
    private void adoptShape(int cellBytes, int keyLength) {
        if (count == 0) {
            setShape(cellBytes, cellBytes == 0 ? 0 : keyLength);
        } else if (stride != 0 && !keepsStride(cellBytes, keyLength)) {
            for (int slot = 0; slot < count; slot++) {
                setEntry(slot, (slot + 1) * stride, fixedKeyLength);
            }
            setShape(0, 0);
        }
    }

    private int openCell(int slot, int cellBytes, int flaggedKeyLength) {
        int start = start(slot);
        move(start, start + cellBytes, start(count) - start);
        if (stride == 0) {
            for (int later = count - 1; later >= slot; later--) {
                buffer.putInt(entry(later + 1), buffer.getInt(entry(later)) + (cellBytes << 16));
            }
            setEntry(slot, start + cellBytes, flaggedKeyLength);
        }
        setCount(count + 1);
        return base + start;
    }

    /** Removes the cells from slot {@code from} to before {@code to}. */
    void remove(int from, int to) {
        closeGap(start(from), start(to), to, to - from);
        if (!isLeaf() && from == 0 && count > 0) {
            dropFirstKey();
        }
    }

    private void dropFirstKey() {
        closeGap(CHILD_BYTES, start(1), 1, 0);
        setEntry(0, CHILD_BYTES, 0);
    }

    private void closeGap(int gapStart, int gapEnd, int firstMovedSlot, int removedCells) {
        move(gapEnd, gapStart, start(count) - gapEnd);
        if (stride == 0) {
            for (int slot = firstMovedSlot; slot < count; slot++) {
                buffer.putInt(entry(slot - removedCells), buffer.getInt(entry(slot)) - ((gapEnd - gapStart) << 16));
            }
        }
        setCount(count - removedCells);
    }

    /** Appends the cells of {@code source} from slot {@code from} on. An inner one's first takes {@code firstKey}. */
    void append(NodeEditor source, int from, byte[] firstKey) {
        int next = from;
        if (!isLeaf()) {
            int cell = openCell(count, CHILD_BYTES + firstKey.length, firstKey.length);
            buffer.put(cell, source.buffer, source.base + source.start(next++), CHILD_BYTES);
            buffer.put(cell + CHILD_BYTES, firstKey);
        }
        appendCells(source, next, source.count, source.stride);
    }

    /** Appends some of a leaf's rows, at least one. */
    void appendRows(NodeEditor source, int from, int to) {
        appendCells(source, from, to, source.strideOf(from, to));
    }

    private void appendCells(NodeEditor source, int from, int to, int sourceStride) {
        adoptShape(sourceStride, sourceStride == 0 ? 0 : source.keyLength(from));
        int end = start(count);
        int sourceStart = source.start(from);
        buffer.put(base + end, source.buffer, source.base + sourceStart, source.start(to) - sourceStart);
        if (stride == 0) {
            for (int slot = from; slot < to; slot++) {
                int flaggedKeyLength = source.keyLength(slot) | (source.isLarge(slot) ? LARGE_BIT : 0);
                setEntry(count + slot - from, end + source.start(slot + 1) - sourceStart, flaggedKeyLength);
            }
        }
        setCount(count + to - from);
    }

    /** Points a cell at {@code child}, and summarizes it afresh. */
    void setChild(int slot, Node child) {
        pointAtChild(slot, child);
        Summary summary = child.summarize();
        int cell = base + start(slot);
        buffer.putLong(cell + CHILD_ROWS, summary.rows() | (summary.hasLarge() ? Long.MIN_VALUE : 0));
        buffer.putLong(cell + CHILD_MIN_ID, summary.minId());
        buffer.putLong(cell + CHILD_MAX_ID, summary.maxId());
    }

    void pointAtChild(int slot, Node child) {
        pointAt(slot, child.page(), child.generation());
    }

    void pointAt(int slot, int page, long generation) {
        int cell = base + start(slot);
        buffer.putInt(cell, page);
        buffer.putLong(cell + CHILD_GENERATION, generation);
    }

    void countAdded(int slot, int rows, long minId, long maxId, boolean hasLarge) {
        int cell = base + start(slot);
        buffer.putLong(cell + CHILD_ROWS, (buffer.getLong(cell + CHILD_ROWS) + rows) | (hasLarge ? Long.MIN_VALUE : 0));
        widenIds(cell, minId, maxId);
    }

    void countOverwrittenRow(int slot, Node child, long oldId, long id) {
        if (oldId == minId(slot) || (oldId == maxId(slot) && id < oldId)) {
            setChild(slot, child);
        } else {
            widenIds(base + start(slot), id, id);
        }
    }

    private void widenIds(int cell, long minId, long maxId) {
        if (minId < buffer.getLong(cell + CHILD_MIN_ID)) {
            buffer.putLong(cell + CHILD_MIN_ID, minId);
        }
        if (maxId > buffer.getLong(cell + CHILD_MAX_ID)) {
            buffer.putLong(cell + CHILD_MAX_ID, maxId);
        }
    }

    void countRemovedRow(int slot, Node child, long id, boolean wasLarge) {
        if (wasLarge || id == minId(slot) || id == maxId(slot)) {
            setChild(slot, child);
        } else {
            int rowsAt = base + start(slot) + CHILD_ROWS;
            buffer.putLong(rowsAt, buffer.getLong(rowsAt) - 1);
        }
    }

    /** Completes a private page for writing, and clears what removed rows and earlier pages left in it. */
    void finish(PageSource pages, int page, long generation) {
        load(pages, page, generation);
        if (buffer.get(base + HEAD_SHIFT) == NO_HEADS) {
            int cellsEnd = base + start(count);
            Shape.require(count > 0 && cellsEnd <= headsAt(), "a page would be empty, or overfull");
            writeHeads();
            buffer.put(cellsEnd, ZEROS, 0, headsAt() - cellsEnd);
        }
    }

    private void writeHeads() {
        int first = Math.min(firstKeyedSlot(), count - 1);
        int last = count - 1;
        int shortest = Math.min(keyLength(first), keyLength(last));
        int prefixBytes = 0;
        while (prefixBytes + Long.BYTES <= shortest && window(first, prefixBytes) == window(last, prefixBytes)) {
            prefixBytes += Long.BYTES;
        }
        long headBase = window(first, prefixBytes);
        int shift = Math.max(0, Long.SIZE - 15 - Long.numberOfLeadingZeros(window(last, prefixBytes) - headBase));
        int heads = headsAt();
        buffer.putLong(heads + headBytes(count) - Long.BYTES, 0x7FFF_7FFF_7FFF_7FFFL);
        buffer.putChar(heads, (char) 0);
        for (int slot = first; slot < count; slot++) {
            buffer.putChar(heads + 2 * slot, (char) ((window(slot, prefixBytes) - headBase) >>> shift));
        }
        buffer.put(base + PREFIX_WORDS, (byte) (prefixBytes / Long.BYTES));
        buffer.put(base + HEAD_SHIFT, (byte) shift);
        buffer.putLong(base + HEAD_BASE, headBase);
    }

    private void move(int from, int to, int length) {
        if (length > 0 && from != to) {
            buffer.put(base + to, buffer, base + from, length);
        }
    }

    private void setEntry(int slot, int cellEnd, int flaggedKeyLength) {
        buffer.putInt(entry(slot), (cellEnd << 16) | flaggedKeyLength);
    }

    private void setShape(int newStride, int keyLength) {
        stride = newStride;
        fixedKeyLength = keyLength;
        buffer.putInt(base + STRIDE, (newStride << 16) | keyLength);
    }

    private void setCount(int newCount) {
        count = newCount;
        buffer.put(base + COUNT, (byte) newCount);
        buffer.put(base + HEAD_SHIFT, (byte) NO_HEADS);
    }
}
