package dev.tidemark.internal.tree;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.DeltaCopy;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.delta.Entry;
import dev.tidemark.internal.delta.Tally;

/** A reusable view of a leaf together with its delta. Its rows are numbered from 0, in key order. */
final class MergedLeaf {
    private static final int[] NONE = {};
    private static final int RUN_ENTRIES = 4;

    final DeltaCopy delta = new DeltaCopy();
    Node leaf;
    int count;
    /** Whether it has no delta, so that each row is the leaf's slot. */
    boolean isPlain;

    /** The newest entry of each key, in key order: its place, and then 16 bits for where it is. */
    private int[] entries = NONE;

    private int entryCount;
    private int[] sources = NONE;
    /** How many of the last entries came each right after the one before. */
    private int streak;

    MergedLeaf(Node leaf) {
        this.leaf = leaf;
    }

    MergedLeaf load(Node page, DeltaView deltas) {
        Delta found = deltas.of(page.page());
        leaf = page;
        count = page.count;
        isPlain = found == null;
        streak = 0;
        if (found != null) {
            delta.take(deltas, found);
            sort(delta.bytes, delta.length);
            merge(delta.bytes);
        }
        return this;
    }

    private void sort(byte[] bytes, int length) {
        if (entries.length < length / Entry.KEY) {
            entries = new int[length / Entry.KEY];
        }
        entryCount = 0;
        for (int at = 0, last = -1; at < length; at = Entry.end(bytes, at)) {
            int place = Entry.place(bytes, at);
            int position = entryCount;
            int order = -1;
            while (position > 0 && (order = compare(entries[position - 1], place, at)) > 0) {
                entries[position] = entries[--position];
            }
            if (order == 0) {
                System.arraycopy(entries, position + 1, entries, position, entryCount-- - position);
                position--;
            }
            streak =
                    order < 0 && position == last + 1 && position > 0 && entries[last] >>> 16 == place ? streak + 1 : 1;
            entries[position] = (place << 16) | at;
            entryCount++;
            last = position;
        }
    }

    private int compare(int entry, int place, int at) {
        int order = (entry >>> 16) - place;
        return order != 0 || (place & 1) != 0
                ? order
                : Entry.compareKey(
                        delta.bytes, (char) entry, delta.bytes, at + Entry.KEY, Entry.keyLength(delta.bytes, at));
    }

    private void merge(byte[] bytes) {
        if (sources.length < leaf.count + entryCount) {
            sources = new int[leaf.count + entryCount];
        }
        int row = 0;
        int slot = 0;
        for (int i = 0; i < entryCount; i++) {
            for (int next = entries[i] >>> 17; slot < next; slot++) {
                sources[row++] = slot;
            }
            slot += (entries[i] >>> 16) & 1;
            if (!Entry.isTombstone(bytes, (char) entries[i])) {
                sources[row++] = ~(char) entries[i];
            }
        }
        for (; slot < leaf.count; slot++) {
            sources[row++] = slot;
        }
        count = row;
    }

    /** The row's slot in the leaf, or the complement of where its entry is. */
    int source(int row) {
        return isPlain ? row : sources[row];
    }

    /** How many rows from this one, which is the leaf's, are in neighbouring slots. At most {@code most}. */
    int runFrom(int row, boolean downwards, int most) {
        int step = downwards ? -1 : 1;
        int rows = isPlain ? most : 1;
        while (rows < most
                && sources[row + rows * step] >= 0
                && sources[row + rows * step] == sources[row] + rows * step) {
            rows++;
        }
        return rows;
    }

    long id(int row) {
        int source = source(row);
        return source >= 0 ? leaf.id(source) : Entry.id(delta.bytes, ~source);
    }

    byte[] key(int row) {
        int source = source(row);
        return source >= 0 ? leaf.key(source) : Entry.key(delta.bytes, ~source);
    }

    /** The first row at or past {@code key}. */
    int lowerBound(byte[] key) {
        int slot = leaf.lowerBound(key);
        int row = slot;
        for (int i = 0; !isPlain && i < entryCount && entries[i] >>> 16 <= 2 * slot; i++) {
            int place = entries[i] >>> 16;
            int at = (char) entries[i];
            if (place < 2 * slot || Entry.compareKey(delta.bytes, at, key, 0, key.length) < 0) {
                row += (Entry.isTombstone(delta.bytes, at) ? 0 : 1) - (place & 1);
            }
        }
        return row;
    }

    Tally tally() {
        Tally tally = new Tally();
        for (int row = 0; row < count; row++) {
            long id = id(row);
            tally.add(1, id, id);
        }
        return tally;
    }

    /** Whether the last writes continue an ascending run. */
    boolean isRun() {
        return streak >= RUN_ENTRIES;
    }

    /** Whether each entry has its key's place, and hides no large value. A place comes from a leaf that was not checked. */
    boolean agreesWithLeaf() {
        for (int i = 0; !isPlain && i < entryCount; i++) {
            int found = leaf.search(Entry.key(delta.bytes, (char) entries[i]));
            if (Entry.placeOf(found) != entries[i] >>> 16 || (found >= 0 && leaf.isLarge(found))) {
                return false;
            }
        }
        return true;
    }

    void requireAgreement(int page) {
        if (!agreesWithLeaf()) {
            throw new CorruptStoreException("The data file is damaged at page " + page + ": its delta does not fit it");
        }
    }
}
