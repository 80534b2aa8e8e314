package dev.tidemark.internal.tree;

import static dev.tidemark.internal.tree.Cells.ID_BYTES;

import dev.tidemark.internal.delta.Entry;
import java.util.Arrays;

/**
 * Rows outside any page, unpacked and in key order. Whatever changes a leaf's packing, or moves rows between leaves,
 * gathers them here and fills leaves from here.
 */
final class LeafRows {
    private final Packing packing = new Packing();
    private final long[] lowest = new long[Packing.MAX_WORDS];
    private final long[] highest = new long[Packing.MAX_WORDS];
    private final byte[] page = new byte[Cells.CAPACITY + Long.BYTES];

    private byte[] cells = new byte[2 * Cells.CAPACITY];
    private int[] starts = new int[Cells.MAX_CELLS / 2];
    private int[] flaggedKeyLengths = new int[starts.length];
    private int count;

    /** Whether the rows that {@link #fitting} last counted have one shape. */
    private boolean isStrided;

    LeafRows clear() {
        count = 0;
        return this;
    }

    int count() {
        return count;
    }

    /** The bytes of the rows before this one. */
    int start(int row) {
        return starts[row];
    }

    LeafRows add(long id, byte[] key, byte[] storedValue, boolean isLarge) {
        int length = ID_BYTES + key.length + storedValue.length;
        reserve(1, length);
        int cell = starts[count];
        KeyBytes.putLong(cells, cell, id);
        System.arraycopy(key, 0, cells, cell + ID_BYTES, key.length);
        System.arraycopy(storedValue, 0, cells, cell + ID_BYTES + key.length, storedValue.length);
        flaggedKeyLengths[count] = key.length | (isLarge ? Cells.LARGE_BIT : 0);
        starts[++count] = cell + length;
        return this;
    }

    /** Adds a leaf's rows from slot {@code from} to before {@code to}. */
    LeafRows add(Cells leaf, int from, int to) {
        int origin = leaf.start(from);
        reserve(to - from, leaf.start(to) - origin + (to - from) * leaf.savedBytes);
        boolean isPacked = leaf.packedWords > 0;
        leaf.copyCells(from, to, isPacked ? page : cells, isPacked ? 0 : starts[count]);
        packing.copyFrom(leaf);
        for (int slot = from, start = origin; slot < to; slot++) {
            int end = leaf.start(slot + 1);
            int length = end - start + leaf.savedBytes;
            if (isPacked) {
                int cell = start - origin;
                KeyBytes.putLong(cells, starts[count], KeyBytes.getLong(page, cell));
                packing.unpack(page, cell, cells, starts[count] + ID_BYTES, length - ID_BYTES);
            }
            flaggedKeyLengths[count] = leaf.keyLength(slot) | (leaf.isLarge(slot) ? Cells.LARGE_BIT : 0);
            starts[count + 1] = starts[count] + length;
            count++;
            start = end;
        }
        return this;
    }

    /** Adds all the rows of a leaf and its delta. */
    void add(MergedLeaf merged) {
        for (int row = 0, end; row < merged.count; row = end) {
            int source = merged.source(row);
            end = row + 1;
            if (source < 0) {
                byte[] entries = merged.delta.bytes;
                int length = Entry.end(entries, ~source) - ~source - Entry.CELL;
                reserve(1, length);
                System.arraycopy(entries, ~source + Entry.CELL, cells, starts[count], length);
                flaggedKeyLengths[count] = Entry.keyLength(entries, ~source);
                starts[count + 1] = starts[count++] + length;
            } else {
                end = row + merged.runFrom(row, false, merged.count - row);
                add(merged.leaf, source, source + end - row);
            }
        }
    }

    /** Puts all of a leaf's rows before the others. */
    void addFirst(Cells leaf) {
        int later = count;
        add(leaf, 0, leaf.count);
        byte[] oldCells = Arrays.copyOf(cells, starts[count]);
        int[] oldStarts = Arrays.copyOf(starts, count + 1);
        int[] oldLengths = Arrays.copyOf(flaggedKeyLengths, count);
        int cut = oldStarts[later];
        System.arraycopy(oldCells, cut, cells, 0, oldCells.length - cut);
        System.arraycopy(oldCells, 0, cells, oldCells.length - cut, cut);
        for (int row = 0; row < count; row++) {
            int old = (row + later) % count;
            flaggedKeyLengths[row] = oldLengths[old];
            starts[row + 1] = starts[row] + oldStarts[old + 1] - oldStarts[old];
        }
    }

    private void reserve(int rows, int bytes) {
        if (count + rows >= starts.length) {
            starts = Arrays.copyOf(starts, 2 * (count + rows));
            flaggedKeyLengths = Arrays.copyOf(flaggedKeyLengths, starts.length);
        }
        if (starts[count] + bytes > cells.length) {
            cells = Arrays.copyOf(cells, 2 * (starts[count] + bytes));
        }
    }

    /**
     * The row after the last that fits in one leaf with those from {@code from} on, and at most {@code to}. Any part of
     * rows that fit fits too.
     */
    int fitting(int from, int to) {
        int limit = Math.min(to, from + Cells.MAX_CELLS);
        int end = from;
        isStrided = true;
        while (end < limit && bytesThrough(from, end) <= Cells.CAPACITY) {
            isStrided = isStridedThrough(from, end++);
        }
        // Rows are packed only when they would not fit otherwise, so most edits of a leaf leave its packing alone.
        packing.fit(0, lowest, highest);
        return end == limit ? end : fittingPacked(from, end, limit);
    }

    private int fittingPacked(int from, int endUnpacked, int limit) {
        int words = Packing.MAX_WORDS;
        for (int row = from; row < endUnpacked; row++) {
            words = survey(from, row, words);
        }
        int end = endUnpacked;
        for (; end < limit; end++) {
            words = survey(from, end, words);
            int gain = -Packing.storedBytes(words);
            for (int word = 0; word < words; word++) {
                gain += (end + 1 - from) * (Long.BYTES - Packing.widthOf(highest[word] - lowest[word]));
            }
            if (bytesThrough(from, end) - gain > Cells.CAPACITY) {
                break;
            }
            isStrided = isStridedThrough(from, end);
            packing.fit(words, lowest, highest);
        }
        return end;
    }

    /** Widens the range of each word to take in one more row, and returns how many words can still be packed. */
    private int survey(int first, int row, int wordsSoFar) {
        int words = Math.min(wordsSoFar, (flaggedKeyLengths[row] & ~Cells.LARGE_BIT) / Long.BYTES);
        for (int word = 0; word < words; word++) {
            long value = KeyBytes.getLong(cells, starts[row] + ID_BYTES + word * Long.BYTES);
            if (row == first) {
                lowest[word] = value;
                highest[word] = value;
            }
            // Differences wrap, as bases and deltas do, so a range may span zero.
            long above = Math.max(highest[word] - lowest[word], value - lowest[word]);
            long below = Math.min(0, value - lowest[word]);
            if (Packing.widthOf(above - below) > Packing.MAX_WIDTH) {
                return word;
            }
            highest[word] = lowest[word] + above;
            lowest[word] += below;
        }
        return words;
    }

    private int bytesThrough(int first, int last) {
        return Cells.pageBytes(last + 1 - first, starts[last + 1] - starts[first], isStridedThrough(first, last));
    }

    private boolean isStridedThrough(int first, int last) {
        return isStrided
                && flaggedKeyLengths[last] == (flaggedKeyLengths[first] & ~Cells.LARGE_BIT)
                && length(last) == length(first);
    }

    private int length(int row) {
        return starts[row + 1] - starts[row];
    }

    /** The row at which those from {@code from} to before {@code to}, at least two, part in halves. */
    int middle(int from, int to) {
        int cut = from + 1;
        while (cut < to - 1 && starts[cut] - starts[from] < starts[to] - starts[cut + 1]) {
            cut++;
        }
        return cut;
    }

    /** Packs a new, empty leaf for {@code key} as the full one before it suggests. */
    void startAfter(Cells full, byte[] key, NodeEditor leaf) {
        packing.fitAfter(full, key);
        leaf.reset(packing, 0, 0, 0);
    }

    boolean fitOneLeaf() {
        return fitting(0, count) == count;
    }

    /** Makes these rows, which must fit, all that a private leaf has. */
    void fill(NodeEditor leaf, int from, int to) {
        Shape.require(fitting(from, to) == to, "a leaf would be overfull");
        fillWithFitting(leaf, from, to);
    }

    /** As {@link #fill}, with the rows that {@link #fitting} has just counted. */
    void fillWithFitting(NodeEditor leaf, int from, int to) {
        int saved = packing.savedBytes;
        boolean hasStride = isStrided && to > from;
        leaf.reset(packing, hasStride ? length(from) - saved : 0, hasStride ? flaggedKeyLengths[from] : 0, to - from);
        int end = 0;
        for (int row = from; row < to; row++) {
            if (packing.words > 0) {
                KeyBytes.putLong(page, end, KeyBytes.getLong(cells, starts[row]));
                packing.pack(cells, starts[row] + ID_BYTES, length(row) - ID_BYTES, page, end + ID_BYTES);
            }
            end += length(row) - saved;
            if (!hasStride) {
                leaf.setEntry(row - from, end, flaggedKeyLengths[row]);
            }
        }
        leaf.setCells(packing.words > 0 ? page : cells, packing.words > 0 ? 0 : starts[from], end);
    }
}
