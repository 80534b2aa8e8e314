package dev.tidemark.internal.index;

import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.tree.Shape;
import dev.tidemark.internal.tree.TreeReader;
import dev.tidemark.internal.tree.TreeVerifier;
import java.util.function.IntConsumer;

/** Checks an index's trees, and that its buffer agrees with its main tree. */
public final class IndexVerifier {
    private final PageFile file;
    private final TreeVerifier trees;
    private long pagesSeen;

    /** {@code used} is told each page that the trees reach. */
    public IndexVerifier(PageFile file, long lastId, IntConsumer used) {
        this.file = file;
        trees = new TreeVerifier(file, lastId, page -> {
            pagesSeen++;
            used.accept(page);
        });
    }

    /** Returns the index's rows, and the depth of its deepest tree. */
    public Shape verify(Root mainRoot, Root pieces, Buffer buffer) {
        Shape main = trees.verify(mainRoot, pieces);
        pagesSeen = 0;
        Shape young = trees.verify(buffer.young());
        Shape hidden = trees.verify(buffer.hidden());
        require(buffer.young(), pagesSeen == buffer.pages(), "its buffer's count of pages is wrong");
        IndexView index = new IndexView(file, mainRoot, pieces, buffer);
        for (RowCursor row = index.tree(buffer.hidden()).cursor(Bounds.ALL, false); row.next(); ) {
            TreeReader.Found found = index.tree(mainRoot).get(row.key());
            require(buffer.hidden(), found != null && found.id() == row.id(), "its tree hides a row that is not there");
        }
        for (RowCursor row = index.tree(buffer.young()).cursor(Bounds.ALL, false); row.next(); ) {
            boolean isOnlyRow = index.tree(mainRoot).get(row.key()) == null
                    || index.tree(buffer.hidden()).get(row.key()) != null;
            require(buffer.young(), isOnlyRow, "its tree has a second row for a key");
        }
        return new Shape(
                Math.max(main.depth(), Math.max(young.depth(), hidden.depth())),
                main.rows() - hidden.rows() + young.rows());
    }

    private void require(Root root, boolean holds, String otherwise) {
        if (!holds) {
            throw file.damaged(root.page(), otherwise);
        }
    }
}
