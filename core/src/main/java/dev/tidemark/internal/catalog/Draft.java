package dev.tidemark.internal.catalog;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.file.Damage;
import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.LeafRewrite;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.Route;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.tree.Shape;
import dev.tidemark.internal.tree.TreeReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state that a commit is building. Transactions, recovery and copying all change a store through one. */
public final class Draft implements Changes {
    private record OpenIndex(IndexDefinition definition, IndexEditor editor) {}

    private static final int KEPT_EDITORS = 4;

    private final PageWriter pages;
    private final Deltas deltas;
    private final Map<String, OpenIndex> open = new HashMap<>(4);
    private final List<IndexEditor> editors;
    private int editorsUsed;
    private Catalog catalog;
    private boolean leavesDeepTree;
    private boolean followsLog = true;
    private boolean avoidsPieces;

    /** {@code editors} are those of earlier drafts that have ended, which this one uses again and adds to. */
    public Draft(PageWriter pages, Deltas deltas, Catalog catalog, List<IndexEditor> editors) {
        this.editors = editors;
        this.pages = pages;
        this.catalog = catalog;
        this.deltas = deltas;
    }

    public PageWriter pages() {
        return pages;
    }

    /** For a replay whose pages stay in memory, where folds would take many times as much as the rows. */
    public void ignoreRoutesAndFolds() {
        followsLog = false;
    }

    /** From now on every large value gets overflow pages. */
    public void avoidPieces() {
        avoidsPieces = true;
    }

    /** Current but for the roots of indexes. */
    public Catalog catalog() {
        return catalog;
    }

    /** Current in all, but its trees have private pages, which only {@link #pages} can read. */
    public Catalog catalogWithRoots() {
        open.forEach((name, index) -> {
            Catalog.IndexState state = catalog.stateOf(index.definition);
            if (!index.editor.mainRoot().equals(state.root())
                    || !index.editor.piecesRoot().equals(state.pieces())) {
                catalog = catalog.withIndex(new Catalog.IndexState(index.definition, index.editor));
            }
        });
        return catalog;
    }

    public IndexEditor index(String name) {
        OpenIndex opened = open.get(name);
        if (opened == null) {
            Catalog.IndexState state = catalog.indexes().get(name);
            if (state == null) {
                throw new IllegalArgumentException("it names the missing index '" + name + "'");
            }
            opened = new OpenIndex(state.definition(), edit(state.root(), state.pieces()));
            open.put(name, opened);
        }
        return opened.editor;
    }

    /** For trees that have no name, or none yet. */
    public IndexEditor edit(Root main, Root pieces) {
        IndexEditor editor = editorsUsed < editors.size() ? editors.get(editorsUsed) : new IndexEditor(pages, deltas);
        if (editorsUsed++ == editors.size() && editors.size() < KEPT_EDITORS) {
            editors.add(editor);
        }
        return editor.open(main, pieces, !avoidsPieces);
    }

    /** False if there is no such index. */
    public boolean mayHaveDeltas(String name) {
        Catalog.IndexState state = catalog.indexes().get(name);
        return state != null
                && (open.containsKey(name) || deltas.get(state.root().page()) != null);
    }

    /** No record describes this, so only a flush can commit it. */
    public void foldAll() {
        for (String name : catalog.indexes().names()) {
            for (byte[] from = KeyBytes.START; from != null; ) {
                from = foldFrom(name, from);
            }
        }
    }

    private byte @Nullable [] foldFrom(String index, byte[] from) {
        try (LeafRewrite rewrite = new LeafRewrite(pages.newFrames())) {
            return index(index).fold(from, rewrite);
        }
    }

    /** Writes the private pages, and returns the catalog that points at them. */
    public Catalog finish() {
        pages.writeOut();
        open.forEach((name, index) -> leavesDeepTree |= index.editor.checkAndTellIfTooDeep());
        return catalogWithRoots();
    }

    public boolean leavesDeepTree() {
        return leavesDeepTree;
    }

    /** Copies each tree that is too deep for its rows to a new one, and returns whether there was any. */
    public boolean rebuildDeepTrees() {
        catalog.indexes().forEach((name, index) -> {
            if (Shape.of(pages.uncounted(), index.root()).isTooDeep()
                    || Shape.of(pages.uncounted(), index.pieces()).isTooDeep()) {
                index(name).rebuildDeepTrees();
            }
        });
        return !open.isEmpty();
    }

    /** Adds an index, in place of any of its name, with a packed copy of these rows. */
    public void copyIndex(IndexDefinition definition, TreeReader source) {
        IndexEditor copy = edit(Root.EMPTY, Root.EMPTY);
        for (RowCursor row = source.cursor(Bounds.ALL, false); row.next(); ) {
            copy.write(row.key(), row.id(), row.value(), IndexEditor.ANY_ID, Route.LEAF);
        }
        leavesDeepTree |= copy.checkAndTellIfTooDeep();
        catalog = catalog.withIndex(new Catalog.IndexState(definition, copy));
    }

    /** No record describes this, so only a flush can commit it. */
    public void skipEpochs(long count) {
        catalog = catalog.withEpochsAhead(count);
    }

    @Override
    public void createIndex(IndexDefinition definition) {
        if (catalog.indexes().get(definition.name()) != null) {
            throw new IllegalArgumentException("it creates the index '" + definition.name() + "' again");
        }
        catalog = catalog.withIndex(new Catalog.IndexState(definition, Root.EMPTY, Root.EMPTY));
    }

    @Override
    public void dropIndex(String index) {
        try {
            index(index).deleteRange(Bounds.ALL);
        } catch (CorruptStoreException damage) {
            throw Damage.inIndex(damage, index);
        }
        open.remove(index);
        catalog = catalog.withoutIndex(index);
    }

    /** The editor moves too, since it has the changes so far and the account that the commit checks. */
    @Override
    public void renameIndex(String index, String newName) {
        Catalog.IndexState state = catalog.indexes().get(index);
        if (state == null || newName.isEmpty() || catalog.indexes().get(newName) != null) {
            throw new IllegalArgumentException("it cannot rename the index '" + index + "' to '" + newName + "'");
        }
        IndexDefinition renamed = state.definition().named(newName);

        catalog = catalog.withoutIndex(index).withIndex(new Catalog.IndexState(renamed, state.root(), state.pieces()));
        OpenIndex opened = open.remove(index);
        if (opened != null) {
            open.put(newName, new OpenIndex(renamed, opened.editor));
        }
    }

    @Override
    public void write(String index, byte[] key, long id, byte @Nullable [] value, Route route) {
        index(index).write(key, id, value, IndexEditor.ANY_ID, followsLog ? route : null);
    }

    @Override
    public void deleteRange(String index, Bounds bounds) {
        index(index).deleteRange(bounds);
    }

    @Override
    public void fold(String index, byte[] from) {
        if (followsLog) {
            foldFrom(index, from);
        }
    }

    @Override
    public void setWatermark(String name, byte[] key) {
        NameMap<byte[]> watermarks = catalog.watermarks();
        catalog = catalog.withWatermarks(key.length == 0 ? watermarks.without(name) : watermarks.with(name, key));
    }

    @Override
    public void setEpoch(String owner, long epoch) {
        catalog = catalog.withEpoch(owner, epoch);
    }

    @Override
    public void setGuard(String name, String owner) {
        NameMap<String> guards = catalog.guards();
        catalog = catalog.withGuards(owner.isEmpty() ? guards.without(name) : guards.with(name, owner));
    }
}
