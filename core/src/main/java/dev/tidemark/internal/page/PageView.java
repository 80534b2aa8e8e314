package dev.tidemark.internal.page;

import java.nio.ByteBuffer;

/** A reusable pointer to the bytes of one page. */
public class PageView {
    private static final ByteBuffer NOWHERE = ByteBuffer.allocateDirect(0);

    protected ByteBuffer buffer = NOWHERE;
    protected int base;
    private int page;
    private long generation;

    final void pointAt(ByteBuffer newBuffer, int newBase, int newPage, long newGeneration) {
        // Storing a reference costs a collector barrier, and most moves stay in one buffer.
        @SuppressWarnings("ReferenceEquality")
        boolean moved = buffer != newBuffer;
        if (moved) {
            buffer = newBuffer;
        }
        base = newBase;
        page = newPage;
        generation = newGeneration;
    }

    public final int page() {
        return page;
    }

    public final long generation() {
        return generation;
    }

    /** The page but for its trailer. */
    public final ByteBuffer body() {
        return buffer.slice(base, PageFormat.BODY_BYTES);
    }
}
