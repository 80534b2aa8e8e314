package dev.tidemark.internal.delta;

import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.page.PageStream;
import dev.tidemark.internal.page.PageView;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * A flush's copy of one version's deltas, in the order of the indexes and their keys. It can be read where it lies.
 *
 * <pre>
 * page   | where the first block that starts here does 2, or FFFF | bytes |
 * block  | index 4 | page 4 | rows 8 | lowest id 8 | highest id 8 | length 2 | entries |
 * </pre>
 *
 * Blocks run on from page to page. The index is its place in the manifest, from 0.
 *
 * @param pages in ascending order
 */
@SuppressWarnings("ArrayRecordComponent")
public record DeltaImage(long generation, long length, int[] pages) {
    public static final DeltaImage EMPTY = new DeltaImage(0, 0, new int[0]);
    static final int HEAD_BYTES = 34;

    private static final int PAGE_BYTES = PageFormat.BODY_BYTES - Character.BYTES;
    private static final char NO_BLOCK = 0xFFFF;

    /** One delta. Its entries are the first {@code length} of {@code bytes}, and start at {@code at} in the image. */
    public record Block(int index, int page, Tally tally, byte[] bytes, int length, long at) {}

    public static int pagesFor(long length) {
        return (int) ((length + PAGE_BYTES - 1) / PAGE_BYTES);
    }

    public Reader reader(PageSource checking) {
        return new Reader(checking);
    }

    /** Fills the pages, with exactly the image's length. Any one thread may do it. */
    public final class Writer {
        private final PageStream stream;
        private final ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
        private ByteBuffer page = ByteBuffer.allocate(0);
        private long written;

        public Writer(PageStream stream) {
            this.stream = stream;
        }

        public void add(int index, int deltaPage, Tally tally, byte[] entries, int bytes) {
            if (room().getChar(0) == NO_BLOCK) {
                page.putChar(0, (char) (written % PAGE_BYTES));
            }
            head.clear().putInt(index).putInt(deltaPage).putLong(tally.rows);
            put(
                    head.putLong(tally.minId)
                            .putLong(tally.maxId)
                            .putChar((char) bytes)
                            .array(),
                    HEAD_BYTES);
            put(entries, bytes);
        }

        private void put(byte[] source, int bytes) {
            for (int done = 0, count; done < bytes; done += count, written += count) {
                count = Math.min(bytes - done, room().remaining());
                page.put(source, done, count);
            }
        }

        private ByteBuffer room() {
            if (!page.hasRemaining()) {
                page = stream.next(pages[(int) (written / PAGE_BYTES)], PageFormat.IMAGE)
                        .putChar(NO_BLOCK);
            }
            return page;
        }

        public void finish() {
            if (written != length) {
                throw new IllegalStateException("The deltas take " + written + " bytes, and not " + length);
            }
            stream.finish();
        }
    }

    /** For one thread. */
    public final class Reader {
        private final PageSource checking;
        private final PageView view = new PageView();
        private long position;

        private Reader(PageSource checking) {
            this.checking = checking;
        }

        Reader another() {
            return new Reader(checking);
        }

        /** Goes on to the end. Each block is valid only during its call. */
        public void forEach(Consumer<Block> action) {
            ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES);
            byte[] bytes = new byte[position < length ? Character.MAX_VALUE : 0];
            while (position < length) {
                read(position, head.clear().array(), HEAD_BYTES);
                int index = head.getInt();
                int page = head.getInt();
                Tally tally = new Tally().set(head.getLong(), head.getLong(), head.getLong());
                Block block = new Block(index, page, tally, bytes, head.getChar(), position);
                read(position, bytes, block.length);
                action.accept(block);
            }
        }

        /** After a page could not be read: moves to the next block that starts in a later one. It may throw as well. */
        public void skipPage() {
            int first = NO_BLOCK;
            while (first == NO_BLOCK && position < length) {
                position += PAGE_BYTES - position % PAGE_BYTES;
                first = position < length ? page().getChar(0) : 0;
            }
            position += first;
        }

        void read(long from, byte[] target, int bytes) {
            position = from;
            for (int done = 0, count; done < bytes; done += count, position += count) {
                int within = (int) (position % PAGE_BYTES);
                count = Math.min(bytes - done, PAGE_BYTES - within);
                page().get(Character.BYTES + within, target, done, count);
            }
        }

        private ByteBuffer page() {
            int page = pages[(int) (position / PAGE_BYTES)];
            if (view.page() != page) {
                checking.read(page, generation, view);
            }
            return view.body();
        }
    }
}
