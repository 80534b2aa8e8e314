package dev.tidemark.internal.delta;

import org.jspecify.annotations.Nullable;

/**
 * The deltas as one version, or the running work, sees them.
 *
 * @param deltas null if the tree has none
 * @param through the highest stamp that it sees
 * @param privateGeneration that of the work's private pages, which get their deltas only when they are written
 */
public record DeltaView(@Nullable Deltas deltas, long through, long privateGeneration) {
    public static final DeltaView NONE = new DeltaView(null, 0, 0);

    public boolean isNone() {
        return deltas == null;
    }

    public @Nullable Delta of(int page) {
        Delta delta = deltas == null ? null : deltas.table.get(page);
        return delta == null || delta.firstStamp > through ? null : delta;
    }

    /** Saves the lookups in a tree whose root, which must not be private, has no delta. */
    public DeltaView below(int rootPage) {
        return of(rootPage) == null ? NONE : this;
    }

    /** Asks for a page's delta, so that it is waited for beside the page. The caller stores the meaningless result. */
    public int prefetch(int page, boolean forAppend) {
        Delta delta = of(page);
        return deltas == null || delta == null ? 0 : delta.length + deltas.memory.touch(page, forAppend);
    }
}
