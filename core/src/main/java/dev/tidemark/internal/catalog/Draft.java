package dev.tidemark.internal.catalog;

import dev.tidemark.internal.page.PageWriter;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.Shape;
import dev.tidemark.internal.tree.TreeReader;
import dev.tidemark.internal.tree.TreeWriter;
import java.util.HashMap;
import java.util.Map;

/** The state that a commit is building. Transactions, recovery and copying all change a store through one. */
public final class Draft implements Changes {
    private record OpenIndex(IndexDefinition definition, TreeWriter tree) {}

    private final PageWriter pages;
    private final Map<String, OpenIndex> open = new HashMap<>(4);
    private Catalog catalog;
    private boolean leavesDeepTree;

    public Draft(PageWriter pages, Catalog catalog) {
        this.pages = pages;
        this.catalog = catalog;
    }

    public PageWriter pages() {
        return pages;
    }

    /** Current but for the roots of indexes. */
    public Catalog catalog() {
        return catalog;
    }

    public TreeWriter tree(String index) {
        OpenIndex opened = open.get(index);
        if (opened == null) {
            Catalog.IndexState state = catalog.indexes().get(index);
            if (state == null) {
                throw new IllegalArgumentException("it names the missing index '" + index + "'");
            }
            opened = new OpenIndex(state.definition(), new TreeWriter(pages, state.root()));
            open.put(index, opened);
        }
        return opened.tree;
    }

    /** Moves every cached page to the file, so that a header can name the trees. */
    public void writeBack() {
        catalog.indexes().forEach((name, index) -> {
            if (index.root().isCached()) {
                tree(name);
            }
        });
        open.values().forEach(index -> index.tree.writeBack());
    }

    /** Writes the private pages, and returns the catalog that points at them. */
    public Catalog finish() {
        pages.writeOut();
        open.forEach((name, index) -> {
            leavesDeepTree |= index.tree.checkedShape().isTooDeep();
            catalog = catalog.withIndex(index.definition, index.tree.root());
        });
        return catalog;
    }

    public boolean leavesDeepTree() {
        return leavesDeepTree;
    }

    /** Copies each tree that is too deep for its rows to a new one, and returns whether there was any. */
    public boolean rebuildDeepTrees() {
        catalog.indexes().forEach((name, index) -> {
            if (Shape.of(pages.uncounted(), index.root()).isTooDeep()) {
                createIndex(index.definition());
                tree(name).putAll(new TreeReader(pages, index.root()).cursor(Bounds.ALL, false));
                new TreeWriter(pages, index.root()).deleteRange(Bounds.ALL);
            }
        });
        return !open.isEmpty();
    }

    @Override
    public void createIndex(IndexDefinition definition) {
        catalog = catalog.withIndex(definition, Root.EMPTY);
    }

    @Override
    public void dropIndex(String index) {
        deleteRange(index, Bounds.ALL);
        open.remove(index);
        catalog = catalog.withIndexes(catalog.indexes().without(index));
    }

    @Override
    public void put(String index, byte[] key, long id, byte[] value) {
        tree(index).put(key, id, value, TreeWriter.ANY_ID);
    }

    @Override
    public void delete(String index, byte[] key) {
        tree(index).delete(key, TreeWriter.ANY_ID);
    }

    @Override
    public void deleteRange(String index, Bounds bounds) {
        tree(index).deleteRange(bounds);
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
