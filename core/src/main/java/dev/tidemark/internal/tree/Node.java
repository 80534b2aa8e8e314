package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.page.PageView;
import dev.tidemark.internal.page.PageWriter;

/**
 * A reusable reader of one tree page. {@link NodeEditor} adds the writing half of the layout.
 *
 * <pre>
 * page     | cells, in key order, no gaps -&gt;   free   | heads | &lt;- directory | summary 15 | page trailer 13 |
 *
 * summary  | count 1 | prefix words 1 | head shift 1 | stride 2 | key length 2 | head base 8 |
 * leaf     | id 8 | key | value, or the reference to a large one |
 * inner    | page 4 | generation 8 | large-value bit and row count 8 | lowest id 8 | highest id 8 | key |
 * entry    | end of cell 2 | large-value bit and key length 2 |
 * </pre>
 *
 * The page's kind is its level plus one, and leaves are level 0. An inner cell's key is at most every key below it and
 * above every key to its left; the first is empty. A leaf whose rows all have one key length and one value length
 * records that as its stride and has no directory.
 *
 * <p>Heads let a search find its place without reading cells. Take the eight bytes that follow the words which all
 * keys share, subtract the head base and shift right: that is a key's 15-bit head. They are padded to a multiple of
 * four, so that they can be compared four at a time.
 */
class Node extends PageView {
    static final int MAX_CELLS = 255;
    static final int ID_BYTES = 8;
    static final int CHILD_BYTES = 36;
    static final int ENTRY_BYTES = 4;

    static final int CAPACITY = PageFormat.BODY_BYTES - 15;
    static final int COUNT = CAPACITY;
    static final int PREFIX_WORDS = CAPACITY + 1;
    static final int HEAD_SHIFT = CAPACITY + 2;
    static final int STRIDE = CAPACITY + 3;
    static final int KEY_LENGTH = CAPACITY + 5;
    static final int HEAD_BASE = CAPACITY + 7;

    static final int CHILD_GENERATION = 4;
    static final int CHILD_ROWS = 12;
    static final int CHILD_MIN_ID = 20;
    static final int CHILD_MAX_ID = 28;

    static final int LARGE_BIT = 0x8000;
    static final int MAX_HEAD = 0x7FFF;
    /** The head shift of a private page whose keys have changed. */
    static final int NO_HEADS = -1;

    private static final long EACH_LANE = 0x0001_0001_0001_0001L;
    private static final long LANE_TOPS = 0x8000_8000_8000_8000L;

    int level;
    int count;
    int stride;
    int fixedKeyLength;
    /** Java has no prefetch. Storing what was read here keeps the compiler from dropping the reads. */
    int fetched;

    final void load(PageSource pages, int page, long generation) {
        pages.read(page, generation, this);
        readSummary();
    }

    private void readSummary() {
        level = PageFormat.kind(buffer, base) - 1;
        count = buffer.get(base + COUNT) & 0xFF;
        int shape = buffer.getInt(base + STRIDE);
        stride = shape >>> 16;
        fixedKeyLength = shape & 0xFFFF;
    }

    /** {@code parent} may be this node. */
    final void loadChild(PageSource pages, Node parent, int slot) {
        int cell = parent.base + parent.listedStart(slot);
        int page = parent.buffer.getInt(cell);
        long generation = parent.buffer.getLong(cell + CHILD_GENERATION);
        int childLevel = parent.level - 1;
        pages.read(page, generation, this);
        if (childLevel <= 1) {
            fetchIndexLines(childLevel == 0);
        }
        readSummary();
    }

    /**
     * The two lowest levels of a large tree are seldom in the processor's cache. This asks for the lines of the heads
     * and the directory while the trailer's is on its way, where a search would wait for each in turn.
     */
    private void fetchIndexLines(boolean isLeaf) {
        int end = base + PageFormat.SIZE;
        int sum = buffer.get(end - 128) + buffer.get(end - 192);
        if (!isLeaf) {
            sum += buffer.get(end - 256) + buffer.get(end - 320) + buffer.get(end - 384);
            sum += buffer.get(end - 448) + buffer.get(end - 512) + buffer.get(end - 576);
        }
        fetched = sum;
    }

    final boolean isLeaf() {
        return level == 0;
    }

    /** Where a cell starts within the page. The slot after the last gives where the cells end. */
    final int start(int slot) {
        return stride != 0 ? slot * stride : listedStart(slot);
    }

    private int listedStart(int slot) {
        return slot == 0 ? 0 : buffer.getChar(entry(slot - 1));
    }

    final int entry(int slot) {
        return base + CAPACITY - (slot + 1) * ENTRY_BYTES;
    }

    final int keyLength(int slot) {
        return stride != 0 ? fixedKeyLength : buffer.getChar(entry(slot) + 2) & ~LARGE_BIT;
    }

    private int keyAt(int slot) {
        return base + start(slot) + (isLeaf() ? ID_BYTES : CHILD_BYTES);
    }

    final byte[] key(int slot) {
        return copy(keyAt(slot), keyLength(slot));
    }

    final long id(int slot) {
        return buffer.getLong(base + start(slot));
    }

    /** The value, or the reference to it if {@link #isLarge}. */
    final byte[] storedValue(int slot) {
        int valueAt = keyAt(slot) + keyLength(slot);
        return copy(valueAt, base + start(slot + 1) - valueAt);
    }

    final boolean isLarge(int slot) {
        return stride == 0 && (buffer.getChar(entry(slot) + 2) & LARGE_BIT) != 0;
    }

    /** The size of the rows from slot {@code from} to before {@code to} if they could share a stride, and otherwise 0. */
    final int strideOf(int from, int to) {
        if (stride != 0 || !isLeaf()) {
            return stride;
        }
        int cellBytes = start(from + 1) - start(from);
        for (int slot = from; slot < to; slot++) {
            if (isLarge(slot) || start(slot + 1) - start(slot) != cellBytes || keyLength(slot) != keyLength(from)) {
                return 0;
            }
        }
        return cellBytes;
    }

    /** Copies the cells from slot {@code from} to before {@code to}. */
    final void copyCells(int from, int to, byte[] target) {
        buffer.get(base + start(from), target, 0, start(to) - start(from));
    }

    private byte[] copy(int at, int length) {
        byte[] bytes = new byte[length];
        buffer.get(at, bytes);
        return bytes;
    }

    final int childPage(int slot) {
        return buffer.getInt(base + listedStart(slot));
    }

    /** Frees children without reading them, a run of neighbouring pages at a time. A large delete spends its time here. */
    final void freeChildren(PageWriter pages, int from, int to) {
        for (int slot = from; slot < to; ) {
            int run = neighboursFrom(slot, to);
            pages.free(childPage(slot), run, childGeneration(slot));
            slot += run;
        }
    }

    private int neighboursFrom(int from, int to) {
        int page = childPage(from);
        long generation = childGeneration(from);
        int slot = from + 1;
        for (; slot < to; slot++) {
            int cell = base + listedStart(slot);
            if (buffer.getInt(cell) != ++page || buffer.getLong(cell + CHILD_GENERATION) != generation) {
                break;
            }
        }
        return slot - from;
    }

    /** The rows below the children from {@code from} to before {@code to}, with the top bit set if any is large. */
    final long flaggedRows(int from, int to) {
        long rows = 0;
        long flags = 0;
        for (int slot = from; slot < to; slot++) {
            long flagged = childField(slot, CHILD_ROWS);
            rows += flagged & Long.MAX_VALUE;
            flags |= flagged;
        }
        return rows | (flags & Long.MIN_VALUE);
    }

    final long childGeneration(int slot) {
        return childField(slot, CHILD_GENERATION);
    }

    final long rows(int slot) {
        return childField(slot, CHILD_ROWS) & Long.MAX_VALUE;
    }

    final boolean hasLargeBelow(int slot) {
        return childField(slot, CHILD_ROWS) < 0;
    }

    final long minId(int slot) {
        return childField(slot, CHILD_MIN_ID);
    }

    final long maxId(int slot) {
        return childField(slot, CHILD_MAX_ID);
    }

    private long childField(int slot, int field) {
        return buffer.getLong(base + listedStart(slot) + field);
    }

    /** The summary of this whole node, as its parent should hold it. */
    final Summary summarize() {
        long rows = isLeaf() ? count : 0;
        long minId = Long.MAX_VALUE;
        long maxId = 0;
        boolean hasLarge = false;
        if (isLeaf()) {
            for (int slot = 0; slot < count; slot++) {
                long id = id(slot);
                minId = Math.min(minId, id);
                maxId = Math.max(maxId, id);
                hasLarge |= isLarge(slot);
            }
        } else {
            for (int slot = 0; slot < count; slot++) {
                int cell = base + listedStart(slot);
                long flaggedRows = buffer.getLong(cell + CHILD_ROWS);
                rows += flaggedRows & Long.MAX_VALUE;
                hasLarge |= flaggedRows < 0;
                minId = Math.min(minId, buffer.getLong(cell + CHILD_MIN_ID));
                maxId = Math.max(maxId, buffer.getLong(cell + CHILD_MAX_ID));
            }
        }
        return new Summary(rows, minId, maxId, hasLarge);
    }

    /** The first row at or past {@code key}. */
    final int lowerBound(byte[] key) {
        int found = search(key);
        return found >= 0 ? found : ~found;
    }

    /** The child where {@code key} belongs. */
    final int childFor(byte[] key) {
        int found = search(key);
        return found >= 0 ? found : ~found - 1;
    }

    /** The last child that can hold a key below {@code key}. */
    final int childBefore(byte[] key) {
        return lowerBound(key) - 1;
    }

    /** The slot that has {@code key}, or the complement of where it would go. Skips an inner node's empty first key. */
    final int search(byte[] key) {
        int first = firstKeyedSlot();
        int shift = buffer.get(base + HEAD_SHIFT);
        if (shift == NO_HEADS || count <= first) {
            return binarySearch(key, first, count);
        }
        int prefixBytes = (buffer.get(base + PREFIX_WORDS) & 0xFF) * Long.BYTES;
        int order = prefixBytes == 0 ? 0 : compare(keyAt(first), prefixBytes, key, Math.min(prefixBytes, key.length));
        if (order != 0) {
            return order > 0 ? ~first : ~count;
        }
        long window = KeyBytes.window(key, prefixBytes);
        long headBase = buffer.getLong(base + HEAD_BASE);
        if (Long.compareUnsigned(window, headBase) < 0) {
            return ~first;
        }
        long head = (window - headBase) >>> shift;
        return head < 0 || head > MAX_HEAD ? ~count : searchAmongEqualHeads(key, (int) head, first);
    }

    private int searchAmongEqualHeads(byte[] key, int head, int first) {
        int heads = headsAt();
        int from = Math.max(first, countHeadsBelow(heads, head));
        if (from >= count || buffer.getChar(heads + 2 * from) != head) {
            return ~from;
        }
        boolean isAlone = from + 1 == count || buffer.getChar(heads + 2 * from + 2) != head;
        return binarySearch(key, from, isAlone ? from + 1 : Math.min(count, countHeadsBelow(heads, head + 1)));
    }

    /** Has no branch on the data, so the cache lines are fetched side by side. */
    private int countHeadsBelow(int heads, int head) {
        long wanted = head * EACH_LANE;
        int words = headBytes(count) / Long.BYTES;
        int notBelow = 0;
        for (int word = 0; word < words; word++) {
            notBelow += Long.bitCount(((buffer.getLong(heads + word * Long.BYTES) | LANE_TOPS) - wanted) & LANE_TOPS);
        }
        return 4 * words - notBelow;
    }

    private int binarySearch(byte[] key, int from, int to) {
        int low = from;
        int high = to;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = compareKey(middle, key);
            if (order == 0) {
                return middle;
            }
            if (order < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return ~low;
    }

    final int compareKey(int slot, byte[] key) {
        return compare(keyAt(slot), keyLength(slot), key, key.length);
    }

    /** As {@link #compareKey}, with a key of another page. */
    final int compareKey(int slot, Node other, int otherSlot) {
        int length = keyLength(slot);
        int otherLength = other.keyLength(otherSlot);
        int shared = Math.min(length, otherLength);
        int at = keyAt(slot);
        int otherAt = other.keyAt(otherSlot);
        for (int done = 0; done < shared; done += Long.BYTES) {
            long mask = leadingBytes(shared - done);
            int order =
                    Long.compareUnsigned(buffer.getLong(at + done) & mask, other.buffer.getLong(otherAt + done) & mask);
            if (order != 0) {
                return order;
            }
        }
        return length - otherLength;
    }

    private int compare(int at, int length, byte[] key, int keyLength) {
        int shared = Math.min(length, keyLength);
        for (int done = 0; done < shared; done += Long.BYTES) {
            long mask = leadingBytes(shared - done);
            long stored = buffer.getLong(at + done) & mask;
            long wanted = KeyBytes.window(key, done) & mask;
            if (stored != wanted) {
                return stored + Long.MIN_VALUE < wanted + Long.MIN_VALUE ? -1 : 1;
            }
        }
        return length - keyLength;
    }

    /** Eight bytes of a key from {@code offset}, padded with zeros. The trailer makes the overshoot safe. */
    final long window(int slot, int offset) {
        return buffer.getLong(keyAt(slot) + offset) & leadingBytes(keyLength(slot) - offset);
    }

    private static long leadingBytes(int count) {
        return count >= Long.BYTES ? -1L : ~(-1L >>> (count * Byte.SIZE));
    }

    final int firstKeyedSlot() {
        return isLeaf() ? 0 : 1;
    }

    final int headsAt() {
        return base + CAPACITY - (stride != 0 ? 0 : count * ENTRY_BYTES) - headBytes(count);
    }

    static int headBytes(int cells) {
        return (2 * cells + 7) & -8;
    }
}
