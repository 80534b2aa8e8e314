package dev.tidemark.internal.catalog;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.index.Buffer;
import dev.tidemark.internal.index.BufferRule;
import dev.tidemark.internal.index.IndexEditor;
import dev.tidemark.internal.index.IndexView;
import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.RowCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The state that a commit is building. Transactions, recovery and copying all change a store through one. */
public final class Draft implements Changes {
    private record OpenIndex(IndexDefinition definition, IndexEditor editor) {}

    private final PageWriter pages;
    private final BufferRule bufferRule;
    private final Map<String, OpenIndex> open = new HashMap<>(4);
    private Catalog catalog;
    private boolean leavesDeepTree;
    private boolean skipsMerges;
    private boolean avoidsPieces;

    public Draft(PageWriter pages, Catalog catalog, BufferRule bufferRule) {
        this.pages = pages;
        this.catalog = catalog;
        this.bufferRule = bufferRule;
    }

    public PageWriter pages() {
        return pages;
    }

    /** For a replay whose pages stay in memory, where merges would take many times as much as the rows. */
    public void skipMerges() {
        skipsMerges = true;
    }

    /** For a replay of commits that knew no pieces, which can take more room than those had. */
    public void avoidPieces() {
        avoidsPieces = true;
    }

    /** Current but for the roots and buffers of indexes. */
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
            catalog = catalog.withBuffer(name, index.editor.buffer());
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
            opened = new OpenIndex(
                    state.definition(),
                    new IndexEditor(pages, state.root(), state.pieces(), catalog.bufferOf(name), bufferRule));
            if (avoidsPieces) {
                opened.editor.avoidPieces();
            }
            open.put(name, opened);
        }
        return opened.editor;
    }

    /** Moves the cached pages of main trees to the file, and perhaps those of buffers. Returns whether there were any. */
    public boolean writeBack(boolean withBuffers) {
        Catalog current = catalogWithRoots();
        List<String> cached = new ArrayList<>();
        current.indexes().forEach((name, index) -> {
            if (index.root().isCached()
                    || index.pieces().isCached()
                    || (withBuffers && current.bufferOf(name).isCached())) {
                cached.add(name);
            }
        });
        cached.forEach(name -> index(name).writeBack(withBuffers));
        return !cached.isEmpty();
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
            if (catalog.view(pages.uncounted(), index).hasDeepTree()) {
                index(name).rebuildDeepTrees();
            }
        });
        return !open.isEmpty();
    }

    /** Adds an index, in place of any of its name, with a packed copy of these rows. */
    public void copyIndex(IndexDefinition definition, IndexView source) {
        IndexEditor copy = new IndexEditor(pages, Root.EMPTY, Root.EMPTY, Buffer.EMPTY, bufferRule);
        for (RowCursor row = source.cursor(Bounds.ALL, false); row.next(); ) {
            copy.put(row.key(), row.id(), row.value(), IndexEditor.ANY_ID, false);
        }
        leavesDeepTree |= copy.checkAndTellIfTooDeep();
        catalog =
                catalog.withIndex(new Catalog.IndexState(definition, copy)).withBuffer(definition.name(), Buffer.EMPTY);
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
            index(index).clear();
        } catch (CorruptStoreException damage) {
            throw damage.inIndex(index);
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
        Buffer buffer = catalog.bufferOf(index);
        catalog = catalog.withoutIndex(index)
                .withIndex(new Catalog.IndexState(renamed, state.root(), state.pieces()))
                .withBuffer(newName, buffer);
        OpenIndex opened = open.remove(index);
        if (opened != null) {
            open.put(newName, new OpenIndex(renamed, opened.editor));
        }
    }

    @Override
    public void put(String index, byte[] key, long id, byte[] value) {
        index(index).put(key, id, value, IndexEditor.ANY_ID, false);
    }

    @Override
    public void delete(String index, byte[] key) {
        index(index).delete(key, IndexEditor.ANY_ID, false);
    }

    @Override
    public void buffer(String index, byte[] key, long hiddenId, long id, byte @Nullable [] value) {
        if (!skipsMerges) {
            index(index).replayBuffered(key, hiddenId, id, value);
        } else if (value == null) {
            index(index).delete(key, IndexEditor.ANY_ID, true);
        } else {
            index(index).put(key, id, value, IndexEditor.ANY_ID, true);
        }
    }

    @Override
    public void deleteRange(String index, Bounds bounds) {
        index(index).deleteRange(bounds);
    }

    @Override
    public void merge(String index, Bounds keys) {
        if (!skipsMerges) {
            index(index).merge(keys.low(), keys.high());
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
