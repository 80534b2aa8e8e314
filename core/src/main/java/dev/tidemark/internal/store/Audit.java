package dev.tidemark.internal.store;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.file.Damage;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.tree.Shape;
import dev.tidemark.internal.tree.TreeVerifier;
import dev.tidemark.internal.version.Version;
import java.util.BitSet;

/** Checks the trees of a version, and that each page of the file has exactly one use. */
public final class Audit {
    private final PageFile file;
    private final int pageCount;
    private final BitSet accounted = new BitSet();

    private int indexes;
    private long rows;
    private int depth;

    Audit(PageFile file, int pageCount) {
        this.file = file;
        this.pageCount = pageCount;
        accounted.set(0, HeaderSlots.COUNT);
    }

    void account(int page) {
        if (page < 0 || page >= pageCount) {
            throw file.damaged(page, "it is past the last page, " + (pageCount - 1));
        }
        if (accounted.get(page)) {
            throw file.damaged(page, "it has two uses");
        }
        accounted.set(page);
    }

    public Audit finish(Version version) {
        TreeVerifier verifier = new TreeVerifier(file, version.deltas, version.lastId, this::account);
        version.catalog.indexes().forEach((name, index) -> {
            Shape shape;
            try {
                shape = verifier.verify(index.root(), index.pieces());
            } catch (CorruptStoreException damage) {
                throw Damage.inIndex(damage, name);
            }
            rows += shape.rows();
            depth = Math.max(depth, shape.depth());
            indexes++;
        });

        int leaked = accounted.nextClearBit(0);
        if (leaked < pageCount) {
            throw file.damaged(leaked, "it has leaked: it is neither in use nor free");
        }
        return this;
    }

    public int indexes() {
        return indexes;
    }

    public long rows() {
        return rows;
    }

    public int pages() {
        return pageCount;
    }

    public int depth() {
        return depth;
    }
}
