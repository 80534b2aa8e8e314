package dev.tidemark.internal.page;

import java.nio.ByteBuffer;

/**
 * Writes pages that are complete when made, a few at a time, so that their number does not matter. They share a
 * generation of their own. If they are all within the file, any one thread may do it.
 */
public final class PageStream implements AutoCloseable {
    private static final byte[] ZEROS = new byte[PageFormat.BODY_BYTES];

    private final PageFile file;
    private final Frames frames;
    private final long generation;

    PageStream(PageFile file, long generation) {
        this.file = file;
        this.frames = new Frames(file.memory());
        this.generation = generation;
    }

    public long generation() {
        return generation;
    }

    /** The zeroed body of {@code page}, to be filled before the next call. */
    public ByteBuffer next(int page, int kind) {
        if (frames.count() == MemoryPool.SLAB_PAGES) {
            finish();
        }
        int frame = frames.add(page);
        PageFormat.setKind(frames.buffer(frame), frames.base(frame), kind);
        return frames.buffer(frame).slice(frames.base(frame), ZEROS.length).put(0, ZEROS);
    }

    /** Writes the pages so far. */
    public void finish() {
        frames.writeTo(file, generation);
    }

    /** Forgets those that were not written. */
    @Override
    public void close() {
        frames.clear();
    }
}
