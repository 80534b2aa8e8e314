package dev.tidemark.internal.page;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntConsumer;

/**
 * A reusable reader, and the writer, of values that do not fit in a leaf. The row holds a reference:
 *
 * <pre>
 * | length 4 | generation 8 | page 4 | ... at most 17 pages |
 * </pre>
 *
 * Each value page holds 4,080 bytes. If there are more than 17, the reference lists directory pages instead, each of
 * which lists 1,020 value pages. So any byte is at most two page reads away.
 */
public final class OverflowPages {
    public static final int MAX_BYTES = 64 << 20;

    private static final int BYTES_PER_PAGE = 4080;
    private static final int PAGES_PER_DIRECTORY = BYTES_PER_PAGE / Integer.BYTES;
    private static final int MAX_LISTED = 17;
    private static final int GENERATION = 4;
    private static final int PAGES = 12;
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final PageSource source;
    private final PageView view = new PageView();
    private byte[] reference = {};
    private int start;

    public OverflowPages(PageSource source) {
        this.source = source;
    }

    /** What the pages of a value of this length could hold. */
    public static int bytesOfPages(int length) {
        return divideUp(length, BYTES_PER_PAGE) * BYTES_PER_PAGE;
    }

    /** Writes {@code value} and returns the reference to it. */
    public static byte[] write(PageWriter writer, byte[] value) {
        try (PageStream stream = writer.stream()) {
            return write(writer, stream, value);
        }
    }

    private static byte[] write(PageWriter writer, PageStream stream, byte[] value) {
        int[] listed = new int[divideUp(value.length, BYTES_PER_PAGE)];
        for (int i = 0; i < listed.length; i++) {
            int offset = i * BYTES_PER_PAGE;
            listed[i] = writer.allocate();
            stream.next(listed[i], PageFormat.VALUE)
                    .put(value, offset, Math.min(BYTES_PER_PAGE, value.length - offset));
        }
        if (listed.length > MAX_LISTED) {
            listed = writeDirectories(writer, stream, listed);
        }
        stream.finish();
        ByteBuffer reference = ByteBuffer.allocate(PAGES + listed.length * Integer.BYTES);
        reference
                .putInt(value.length)
                .putLong(stream.generation())
                .asIntBuffer()
                .put(listed);
        return reference.array();
    }

    private static int[] writeDirectories(PageWriter writer, PageStream stream, int[] valuePages) {
        int[] directories = new int[divideUp(valuePages.length, PAGES_PER_DIRECTORY)];
        for (int i = 0; i < directories.length; i++) {
            int first = i * PAGES_PER_DIRECTORY;
            directories[i] = writer.allocate();
            stream.next(directories[i], PageFormat.VALUE_DIRECTORY)
                    .asIntBuffer()
                    .put(valuePages, first, Math.min(PAGES_PER_DIRECTORY, valuePages.length - first));
        }
        return directories;
    }

    /** Moves to the value whose reference is at {@code offset}. */
    public OverflowPages at(byte[] bytes, int offset) {
        reference = bytes;
        start = offset;
        return this;
    }

    /** Its top bit is for the caller to use. */
    public int length() {
        return (int) INT.get(reference, start) & Integer.MAX_VALUE;
    }

    public long generation() {
        return (long) LONG.get(reference, start + GENERATION);
    }

    public void copy(int offset, byte[] target, int targetOffset, int length) {
        for (int done = 0; done < length; ) {
            int within = (offset + done) % BYTES_PER_PAGE;
            int count = Math.min(length - done, BYTES_PER_PAGE - within);
            source.read(valuePage((offset + done) / BYTES_PER_PAGE), generation(), view);
            view.buffer.get(view.base + within, target, targetOffset + done, count);
            done += count;
        }
    }

    /** Names every page of the value. Reads only the directories, each before it is named. */
    public void forEachPage(IntConsumer action) {
        int count = valuePageCount();
        if (count <= MAX_LISTED) {
            for (int i = 0; i < count; i++) {
                action.accept(listed(i));
            }
            return;
        }
        for (int first = 0; first < count; first += PAGES_PER_DIRECTORY) {
            source.read(listed(first / PAGES_PER_DIRECTORY), generation(), view);
            for (int i = 0; i < Math.min(PAGES_PER_DIRECTORY, count - first); i++) {
                action.accept(view.buffer.getInt(view.base + i * Integer.BYTES));
            }
            action.accept(view.page());
        }
    }

    private int valuePage(int index) {
        if (valuePageCount() <= MAX_LISTED) {
            return listed(index);
        }
        source.read(listed(index / PAGES_PER_DIRECTORY), generation(), view);
        return view.buffer.getInt(view.base + index % PAGES_PER_DIRECTORY * Integer.BYTES);
    }

    private int valuePageCount() {
        return divideUp(length(), BYTES_PER_PAGE);
    }

    private int listed(int index) {
        return (int) INT.get(reference, start + PAGES + index * Integer.BYTES);
    }

    private static int divideUp(int total, int each) {
        return (total + each - 1) / each;
    }
}
