package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.OverflowPages;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Writes values that are too long for a cell, but would waste much of pages of their own. Such a value is cut into rows
 * of its index's tree of pieces, wherever that fills a leaf. A piece has the id of its row, and the row's key followed by
 * its own number, from 1. No key starts another, so pieces are in the order of their rows.
 *
 * <pre>
 * reference  | top bit and length 4 |
 * </pre>
 */
public final class Pieces {
    /** Each piece repeats the key, so a longer one would waste more than the pieces save. */
    static final int MAX_KEY_BYTES = 128;

    private static final int MIN_PIECE_BYTES = 256;

    private Pieces() {}

    /** Whether the value is large, and pages would be over a fifth more than it. No value of 17,000 bytes or more is. */
    public static boolean suit(byte[] key, byte[] value) {
        return TreeWriter.isLarge(key, value)
                && key.length <= MAX_KEY_BYTES
                && OverflowPages.bytesOfPages(value.length) - value.length > value.length / 5;
    }

    static byte[] reference(int length) {
        return ByteBuffer.allocate(Integer.BYTES)
                .putInt(length | Integer.MIN_VALUE)
                .array();
    }

    /** Whether the reference at {@code offset} is to pieces, and not to pages. */
    static boolean isReference(byte[] bytes, int offset) {
        return bytes[offset] < 0;
    }

    /** The keys of the pieces of the rows from one key through another. */
    public static Bounds of(byte[] first, byte[] last) {
        return new Bounds(first, KeyBytes.after(last), 0, Long.MAX_VALUE);
    }

    public static byte[] key(byte[] rowKey, int number) {
        byte[] key = Arrays.copyOf(rowKey, rowKey.length + 1);
        key[rowKey.length] = (byte) number;
        return key;
    }

    /** The row must have no pieces yet. */
    static void write(TreeWriter pieces, byte[] rowKey, long id, byte[] value) {
        int longest = NodeEditor.MAX_CELL_BYTES - Cells.ID_BYTES - rowKey.length - 1;
        for (int done = 0, number = 1; done < value.length; number++) {
            byte[] key = key(rowKey, number);
            pieces.find(key);
            int room = pieces.roomInFoundLeaf(key.length);
            int end = Math.min(value.length, done + (room < MIN_PIECE_BYTES ? longest : Math.min(room, longest)));
            pieces.writeFound(key, id, Arrays.copyOfRange(value, done, end), false, Route.LEAF);
            done = end;
        }
    }
}
