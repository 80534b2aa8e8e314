package dev.tidemark.internal.tree;

import java.nio.ByteBuffer;

/** The pointer to a tree's top page. Stored as {@code | page 4 | generation 8 |}. */
public record Root(int page, long generation) {
    /** A tree without rows has no page. */
    public static final Root EMPTY = new Root(0, 0);

    public static final int STORED_BYTES = Integer.BYTES + Long.BYTES;

    public static Root readFrom(ByteBuffer in) {
        return new Root(in.getInt(), in.getLong());
    }

    public void writeTo(ByteBuffer out) {
        out.putInt(page).putLong(generation);
    }

    public boolean isEmpty() {
        return page == 0;
    }
}
