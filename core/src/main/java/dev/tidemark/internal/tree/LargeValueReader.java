package dev.tidemark.internal.tree;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.page.OverflowPages;
import dev.tidemark.internal.page.PageSource;
import java.util.Arrays;

/** A reusable reader of one index's values that are not in their cells, but in pages or in {@link Pieces}. */
final class LargeValueReader {
    private final OverflowPages paged;
    private final LeafWalk walk;

    /** The row's key and then zeros, which lies just before its first piece. */
    private final byte[] cut = new byte[Pieces.MAX_KEY_BYTES + 1];

    private boolean isInPieces;
    private long id;
    private long piecesRead;

    LargeValueReader(PageSource pages, Root pieces) {
        paged = new OverflowPages(pages);
        walk = new LeafWalk(new TreeReader(pages, DeltaView.NONE, pieces, Root.EMPTY), Bounds.ALL, false);
    }

    /** Moves to the value of the row whose key starts {@code key}, and whose reference is at {@code offset}. */
    LargeValueReader at(byte[] key, int keyLength, long rowId, byte[] reference, int offset) {
        paged.at(reference, offset);
        isInPieces = Pieces.isReference(reference, offset);
        if (isInPieces) {
            id = rowId;
            System.arraycopy(key, 0, cut, 0, keyLength);
            Arrays.fill(cut, keyLength, cut.length, (byte) 0);
        }
        return this;
    }

    LargeValueReader at(Cells leaf, int slot) {
        return at(leaf.key(slot), leaf.keyLength(slot), leaf.id(slot), leaf.storedValue(slot), 0);
    }

    int length() {
        return paged.length();
    }

    byte[] toArray() {
        // The bound matters only to a read that races with close, whose result is thrown away.
        byte[] value = new byte[Math.min(length(), OverflowPages.MAX_BYTES)];
        copy(0, value, 0, value.length);
        return value;
    }

    void copy(int offset, byte[] target, int targetOffset, int length) {
        if (!isInPieces) {
            paged.copy(offset, target, targetOffset, length);
            return;
        }
        boolean isInLeaf = walk.start(cut);
        for (int passed = 0; passed < offset + length; walk.from++, piecesRead++) {
            while (isInLeaf && walk.from >= walk.to) {
                isInLeaf = walk.next();
            }
            if (!isInLeaf || walk.rows.leaf.id(walk.from) != id) {
                throw new CorruptStoreException("A piece of the value of the row with id " + id + " is missing");
            }
            int end = passed + walk.rows.leaf.storedLength(walk.from);
            int first = Math.max(passed, offset);
            int count = Math.min(end, offset + length) - first;
            if (count > 0) {
                walk.rows.leaf.copyValue(walk.from, first - passed, target, targetOffset + first - offset, count);
            }
            passed = end;
        }
    }

    /** Ever, by this reader. */
    long piecesRead() {
        return piecesRead;
    }
}
