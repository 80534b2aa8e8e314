package dev.tidemark.internal.migration;

import dev.tidemark.internal.catalog.Changes;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.FieldReader;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.Route;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.tree.TreeReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads what formats 1 and 2 have and format 3 has not. Recovery applies it in the work that its flush commits, so a
 * crash before that flush's header leaves the store as it was.
 */
public final class OldFormats {
    private static final int BUFFERED_PUT = 10;
    private static final int BUFFERED_DELETE = 11;
    private static final int MERGE = 12;

    /**
     * Format 2 kept an index's scattered writes in two more trees. Its rows were main − hidden + young.
     *
     * @param young the rows that were put
     * @param hidden the key and id of each main row that was overwritten or deleted
     */
    public record Buffer(String index, Root young, Root hidden) {}

    private OldFormats() {}

    /** Each is stored as {@code | young root | hidden root | pages 4 |}. */
    public static List<Buffer> buffersOf(Manifest manifest) {
        List<Buffer> buffers = new ArrayList<>();
        manifest.buffers()
                .forEach((index, in) -> buffers.add(new Buffer(
                        index,
                        Root.readFrom(in.slice()),
                        Root.readFrom(in.slice().position(Root.STORED_BYTES)))));
        return buffers;
    }

    /** Before the log is replayed: turns each buffer into deltas, and frees its pages. */
    public static void upgrade(int format, Manifest manifest, Draft draft) {
        if (format == 1) {
            // In pieces, the values in its log could take more room than they had.
            draft.avoidPieces();
        }
        for (Buffer buffer : buffersOf(manifest)) {
            IndexEditor index = draft.index(buffer.index);
            drain(draft, buffer.young, row -> index.write(row.key(), row.id(), row.value(), IndexEditor.ANY_ID, null));
            drain(draft, buffer.hidden, row -> index.write(row.key(), 0, null, row.id(), null));
        }
    }

    /** This is the first touch of each page, which checks it. */
    private static void drain(Draft draft, Root root, Consumer<RowCursor> action) {
        TreeReader tree = new TreeReader(draft.pages(), DeltaView.NONE, root, Root.EMPTY);
        for (RowCursor row = tree.cursor(Bounds.ALL, false); row.next(); ) {
            action.accept(row);
        }
        draft.edit(root, Root.EMPTY).deleteRange(Bounds.ALL);
    }

    /**
     * Replays a change that only format 2 logged.
     *
     * <pre>
     * 10 buffered put     | key | hidden id 8 | id 8 | value |
     * 11 buffered delete  | key | hidden id 8 |
     * 12 merge            | bounds |     It changed no row.
     * </pre>
     */
    public static void replay(int code, String index, ByteBuffer in, Changes target) {
        switch (code) {
            case BUFFERED_PUT ->
                target.write(index, keyBeforeHiddenId(in), in.getLong(), FieldReader.value(in), Route.DELTA);
            case BUFFERED_DELETE -> target.write(index, keyBeforeHiddenId(in), 0, null, Route.DELTA);
            case MERGE -> Bounds.readFrom(in);
            default -> throw new IllegalArgumentException("it has the unknown change " + code);
        }
    }

    private static byte[] keyBeforeHiddenId(ByteBuffer in) {
        byte[] key = FieldReader.rowKey(in);
        in.getLong();
        return key;
    }
}
