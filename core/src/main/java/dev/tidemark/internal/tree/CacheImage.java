package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageCache;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.page.PageStream;
import dev.tidemark.internal.page.PageWriter;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A copy in the file of one version's cached pages, for a header to name. The version's own trees go on using the cache.
 * The writer places the roots, and then any one thread writes the rest while the version is pinned.
 */
public final class CacheImage {
    private static final int PAGES_PER_STEP = 256;

    private final PageSource source;
    private final PageStream stream;

    // The page at each place in the file, breadth first, so that a parent can name its children before they are
    // written.
    private final int[] places;
    private final int[] pages;
    private final long[] generations;

    private int placed;
    private int written;

    /** Takes as many pages of the file as the version has in the cache. */
    public CacheImage(PageWriter writer, PageSource source, int cachedPages) {
        this.source = source;
        stream = writer.stream();
        places = IntStream.generate(writer::allocate).limit(cachedPages).toArray();
        pages = new int[cachedPages];
        generations = new long[cachedPages];
    }

    /** The root that a header names in place of this one. */
    public Root place(Root root) {
        return root.isCached() ? new Root(place(root.page(), root.generation()), generation()) : root;
    }

    private int place(int page, long generation) {
        Shape.require(placed < places.length, "a cached page had no claim");
        pages[placed] = page;
        generations[placed] = generation;
        return places[placed++];
    }

    /** Returns whether any are left. */
    public boolean writeSome() {
        NodeEditor node = new NodeEditor();
        try (stream) {
            for (int end = written + PAGES_PER_STEP; written < Math.min(end, placed); written++) {
                node.load(source, pages[written], generations[written]);
                stream.copy(node, places[written]);
                for (int slot = 0; !node.isLeaf() && slot < node.count; slot++) {
                    if (PageCache.isCached(node.childPage(slot))) {
                        node.pointAt(slot, place(node.childPage(slot), node.childGeneration(slot)), generation());
                    }
                }
            }
            stream.finish();
        }
        Shape.require(written < placed || placed == places.length, "a claim had no cached page");
        return written < placed;
    }

    public int size() {
        return places.length;
    }

    public long generation() {
        return stream.generation();
    }

    public void forEachPage(IntConsumer action) {
        Arrays.stream(places).forEach(action);
    }
}
