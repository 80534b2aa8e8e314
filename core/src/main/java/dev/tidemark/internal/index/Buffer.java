package dev.tidemark.internal.index;

import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.Root;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;

/**
 * The scattered writes that an index's main tree has not taken yet. The index's rows are main − hidden + young.
 *
 * @param young the rows that were put. A main row that has the key of one is hidden.
 * @param hidden the key and id of each main row that was overwritten or deleted
 * @param pages of both trees
 * @param mergeFrom where the next merge starts. Going round in key order merges each part when it is fullest.
 * @param writes counts those that it has taken, so that one which takes no more can be told
 */
@SuppressWarnings("ArrayRecordComponent")
public record Buffer(Root young, Root hidden, int pages, byte[] mergeFrom, long writes) {
    public static final Buffer EMPTY = of(Root.EMPTY, Root.EMPTY, 0);

    /** What {@link #writeTo} takes. */
    public static final int STORED_BYTES = 2 * Root.STORED_BYTES + Integer.BYTES;

    private static Buffer of(Root young, Root hidden, int pages) {
        return new Buffer(young, hidden, pages, KeyBytes.START, 0);
    }

    public boolean isEmpty() {
        return young.isEmpty() && hidden.isEmpty();
    }

    public boolean isCached() {
        return young.isCached() || hidden.isCached();
    }

    /** Stored as {@code | young root | hidden root | pages 4 |}, with the roots that {@code image} gives. */
    public void writeTo(ByteBuffer out, UnaryOperator<Root> image) {
        image.apply(young).writeTo(out);
        image.apply(hidden).writeTo(out);
        out.putInt(pages);
    }

    public static Buffer readFrom(ByteBuffer in) {
        return of(Root.readFrom(in), Root.readFrom(in), in.getInt());
    }
}
