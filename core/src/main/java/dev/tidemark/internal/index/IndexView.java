package dev.tidemark.internal.index;

import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.ReadGuard;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.tree.Shape;
import dev.tidemark.internal.tree.TreeReader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one version of one index. With an empty buffer, each read is just that of the main tree. */
public record IndexView(PageSource pages, Root main, Root pieces, Buffer buffer) {
    /** Up to this many rows are quicker to step over than to count. */
    private static final int FEW_ROWS = 16;

    public TreeReader.@Nullable Found get(byte[] key) {
        if (buffer.isEmpty()) {
            return tree(main).get(key);
        }
        TreeReader.Found young = tree(buffer.young()).get(key);
        if (young != null) {
            return young;
        }
        TreeReader.Found found = tree(main).get(key);
        return found == null || tree(buffer.hidden()).get(key) != null ? null : found;
    }

    public RowCursor cursor(Bounds bounds, boolean reversed) {
        return cursor(bounds, reversed, ReadGuard.NONE);
    }

    public RowCursor cursor(Bounds bounds, boolean reversed, ReadGuard guard) {
        return buffer.isEmpty()
                ? tree(main).cursor(bounds, reversed, guard)
                : tree(main).overlaid(buffer.hidden(), buffer.young(), bounds, reversed, guard);
    }

    /** A hidden row has the key and the id of the row that it hides, so any bounds select both or neither. */
    public long count(Bounds bounds) {
        long rows = tree(main).count(bounds);
        return buffer.isEmpty()
                ? rows
                : rows
                        - tree(buffer.hidden()).count(bounds)
                        + tree(buffer.young()).count(bounds);
    }

    /** The key of the row that follows {@code skipped} others within {@code bounds}, or null if there is none. */
    public byte @Nullable [] keyAt(Bounds bounds, boolean reversed, long skipped) {
        if (buffer.isEmpty()) {
            return tree(main).keyAt(bounds, reversed, skipped);
        }
        Bounds rest = bounds;
        long left = skipped;
        while (left > FEW_ROWS) {
            // Passing at most half of them in each tree cannot pass too many.
            byte[] stop = nearer(
                    tree(main).keyAt(rest, reversed, left / 2),
                    tree(buffer.young()).keyAt(rest, reversed, left / 2),
                    reversed);
            if (stop == null) {
                return null;
            }
            byte[] cut = reversed ? KeyBytes.after(stop) : stop;
            left -= count(reversed ? rest.from(cut) : rest.before(cut));
            rest = reversed ? rest.before(cut) : rest.from(cut);
        }
        RowCursor rows = cursor(rest, reversed);
        while (rows.next()) {
            if (left-- == 0) {
                return rows.key();
            }
        }
        return null;
    }

    static byte @Nullable [] nearer(byte @Nullable [] one, byte @Nullable [] other, boolean reversed) {
        if (one == null || other == null) {
            return one == null ? other : one;
        }
        return reversed ? KeyBytes.max(one, other) : KeyBytes.min(one, other);
    }

    /** The buffered rows for each row of the main tree. This reads only the top pages. */
    public double bufferedShare() {
        long buffered = shape(buffer.young()).rows() + shape(buffer.hidden()).rows();
        return (double) buffered / Math.max(1, shape(main).rows());
    }

    /** Of any row in any of its trees. This reads only the top pages. */
    public long highestId() {
        return Stream.of(main, buffer.young())
                .mapToLong(root -> tree(root).highestId())
                .max()
                .orElse(0);
    }

    public boolean hasDeepTree() {
        return Stream.of(main, pieces, buffer.young(), buffer.hidden())
                .anyMatch(root -> shape(root).isTooDeep());
    }

    private Shape shape(Root root) {
        return Shape.of(pages, root);
    }

    TreeReader tree(Root root) {
        return new TreeReader(pages, root, pieces);
    }
}
