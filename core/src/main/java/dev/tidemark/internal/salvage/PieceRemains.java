package dev.tidemark.internal.salvage;

import dev.tidemark.internal.tree.Pieces;
import dev.tidemark.internal.tree.RowChange;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Puts values together from what is left of a tree of pieces. They must be asked for in key order. */
final class PieceRemains {
    private final TreeRemains tree;
    private @Nullable RowChange next;

    PieceRemains(TreeRemains tree) {
        this.tree = tree;
        next = tree.next();
    }

    /** Null if a piece is lost. */
    byte @Nullable [] valueOf(byte[] key, long id, int length) {
        while (next != null && Arrays.compareUnsigned(next.key(), key) < 0) {
            next = tree.next();
        }
        ByteBuffer value = ByteBuffer.allocate(length);
        for (int number = 1; value.hasRemaining(); number++) {
            if (next == null || next.id() != id || !Arrays.equals(next.key(), Pieces.key(key, number))) {
                return null;
            }
            value.put(next.value());
            next = tree.next();
        }
        return value.array();
    }

    String lastDamage() {
        return tree.lastCause();
    }
}
