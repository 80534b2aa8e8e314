package dev.tidemark.internal.page;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Page numbers, as a list of runs while that is small and then as a bitmap, so at most about a bit per page of the store.
 */
public final class PageSet {
    private static final int ALWAYS_LISTED = 2048;
    private static final int[] NONE = {};

    /** Each run's first page, and the page after its last. */
    private int[] listed = NONE;

    private int listedLength;
    private @Nullable BitSet bitmap;
    private int size;
    private int highest;

    public void add(int page) {
        addRun(page, 1);
    }

    public void addRun(int firstPage, int count) {
        int end = firstPage + count;
        if (bitmap == null && listedLength == listed.length) {
            makeRoom();
        }
        if (bitmap != null) {
            bitmap.set(firstPage, end);
        } else if (listedLength > 0 && listed[listedLength - 1] == firstPage) {
            listed[listedLength - 1] = end;
        } else {
            listed[listedLength++] = firstPage;
            listed[listedLength++] = end;
        }
        highest = Math.max(highest, end);
        size += count;
    }

    private void makeRoom() {
        if (listedLength < ALWAYS_LISTED || listedLength < highest / Integer.SIZE) {
            listed = Arrays.copyOf(listed, Math.max(8, listedLength * 2));
            return;
        }
        BitSet bits = new BitSet(highest);
        forEach(bits::set);
        bitmap = bits;
        listed = NONE;
    }

    /** How many times a page was added. */
    public int size() {
        return size;
    }

    public void forEach(IntConsumer action) {
        if (bitmap == null) {
            for (int i = 0; i < listedLength; i += 2) {
                for (int page = listed[i]; page < listed[i + 1]; page++) {
                    action.accept(page);
                }
            }
        } else {
            for (int page = bitmap.nextSetBit(0); page >= 0; page = bitmap.nextSetBit(page + 1)) {
                action.accept(page);
            }
        }
    }

    /** The union, made by adding the smaller set to the larger. Neither may be used afterwards. */
    public static PageSet merge(PageSet a, PageSet b) {
        PageSet larger = a.size >= b.size ? a : b;
        PageSet smaller = a.size >= b.size ? b : a;
        smaller.forEach(larger::add);

        return larger;
    }
}
