package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.delta.Entry;
import dev.tidemark.internal.delta.Tally;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.page.PageWriter;
import org.jspecify.annotations.Nullable;

/** Looks up, and appends to, the delta of the leaf where a path ends, and keeps the tallies along the path exact. */
final class DeltaWriter {
    private final PageWriter pages;
    private final Deltas deltas;
    private final WritePath path;
    private final MergedLeaf merged = new MergedLeaf(new Node());
    private final Tally tally = new Tally();
    private boolean isInUse;

    private @Nullable Delta found;
    private int place;

    DeltaWriter(PageWriter pages, Deltas deltas, WritePath path) {
        this.pages = pages;
        this.deltas = deltas;
        this.path = path;
    }

    /** Once the path has been restarted, at a root that is not private. */
    void restart() {
        isInUse = deltas.get(path.root().page()) != null;
    }

    /** Valid until the next change. */
    DeltaView view() {
        return isInUse ? new DeltaView(deltas, Long.MAX_VALUE, pages.generation()) : DeltaView.NONE;
    }

    /** The id of the row with the key that the path has just been moved to, or {@link TreeWriter#NO_ROW}. */
    long lookUp(byte[] key, boolean isInLeaf) {
        place = Entry.placeOf(isInLeaf ? path.slot() : ~path.slot());
        found = isInUse ? deltas.get(path.leaf().page()) : null;
        int at = found == null || !found.mayHave(place) ? -1 : merged.delta.find(view(), found, place, key);
        if (at >= 0) {
            return Entry.id(merged.delta.bytes, at);
        }
        return isInLeaf ? path.leaf().id(path.slot()) : TreeWriter.NO_ROW;
    }

    boolean hasDelta() {
        return found != null && !path.root().isEmpty();
    }

    /** No leaf is ever left empty, so that no read steps over a run of them. */
    boolean takes(byte[] key, byte @Nullable [] value) {
        if (found == null) {
            return value != null || path.leaf().count > 1;
        }
        return !deltas.isFull(found, Entry.bytesFor(key, value))
                && (value != null || found.tally(Long.MAX_VALUE, tally).rows > 1);
    }

    /** Of the row that was found, which must not be large. */
    int valueLength(byte[] key) {
        int at = found == null ? -1 : merged.delta.find(view(), found, place, key);
        return at >= 0 ? Entry.valueLength(merged.delta.bytes, at) : path.leaf().storedLength(path.slot());
    }

    /** The leaf must not be private. A private page above it gets its tally when it is written. */
    void append(byte[] key, long oldId, long id, byte @Nullable [] value) {
        isInUse = true;
        int gained = (value == null ? 0 : 1) - (oldId == TreeWriter.NO_ROW ? 0 : 1);
        for (int depth = path.leafDepth(); depth >= 0 && !pages.isPrivate(path.node(depth)); depth--) {
            Node node = path.node(depth);
            Delta delta = open(depth);
            if (node.isLeaf()) {
                deltas.append(node.page(), delta, place, id, key, value);
            }
            delta.tally(Long.MAX_VALUE, tally);
            if (oldId == tally.minId || (oldId == tally.maxId && id < oldId)) {
                pages.check(node);
                delta.set(node.isLeaf() ? merged.load(node, view()).tally() : node.tallyChildren(view()));
            } else {
                delta.set(tally.add(gained, value == null ? Long.MAX_VALUE : id, id));
            }
        }
    }

    private Delta open(int depth) {
        int page = path.node(depth).page();
        Delta delta = deltas.get(page);
        if (delta == null) {
            pages.check(path.node(Math.max(0, depth - 1)));
            Tally own = depth == 0
                    ? path.node(0).summarize().tally()
                    : path.node(depth - 1).tallyOf(path.slotAt(depth - 1), DeltaView.NONE, tally);
            delta = deltas.create(page, 0, own);
        }
        return deltas.open(delta);
    }

    /** Gives a private inner page that is about to be written its delta, if there is any below it. */
    static void cover(PageSource pages, Deltas deltas, Node node) {
        long lastWrite = -1;
        for (int slot = 0; slot < node.count; slot++) {
            if (node.level > 1
                    && node.childGeneration(slot) == node.generation()
                    && deltas.get(node.childPage(slot)) == null) {
                Node child = new Node();
                child.loadChild(pages, node, slot);
                cover(pages, deltas, child);
            }
            Delta below = deltas.get(node.childPage(slot));
            lastWrite = below == null ? lastWrite : Math.max(lastWrite, below.stamp());
        }
        if (lastWrite >= 0) {
            deltas.create(node.page(), lastWrite, node.tallyChildren(new DeltaView(deltas, Long.MAX_VALUE, 0)));
        }
    }
}
