package dev.tidemark.internal.version;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.tree.TreeReader;
import java.util.concurrent.atomic.AtomicInteger;

/** A store at one commit. None of its pages is reused until it is retired, and a pin prevents that. */
public final class Version {
    /** So far below zero that the failed pins of racing readers cannot bring it back. */
    private static final int RETIRED = Integer.MIN_VALUE;

    /** Counts the versions since the store was opened. */
    public final long commit;

    /** None of its pages was born later. */
    public final long generation;

    public final Catalog catalog;
    public final long lastId;
    public final PageFile file;
    public final DeltaView deltas;

    private final AtomicInteger pins = new AtomicInteger();
    private boolean isKeptForCrash;

    public Version(long commit, long generation, Catalog catalog, long lastId, PageFile file, Deltas deltas) {
        this.deltas = new DeltaView(deltas, generation, 0);
        this.commit = commit;
        this.generation = generation;
        this.catalog = catalog;
        this.lastId = lastId;
        this.file = file;
    }

    /** For a copy: it checks each page whenever it reads one. The caller keeps the file open. */
    public TreeReader checkedView(Catalog.IndexState index) {
        return index.view(file::readChecked, deltas);
    }

    /** False if there is no such index. */
    public boolean hasDeltas(String index) {
        return lastWriteToDelta(index) >= 0;
    }

    /** The stamp of the last write that an index's deltas hold, or -1 if there are none. */
    public long lastWriteToDelta(String index) {
        Catalog.IndexState state = catalog.indexes().get(index);
        Delta top = state == null ? null : deltas.of(state.root().page());
        return top == null ? -1 : top.stamp();
    }

    public boolean tryPin() {
        return pins.getAndIncrement() >= 0;
    }

    public void unpin() {
        pins.getAndDecrement();
    }

    /** For a version that a header names, or soon will. Unlike a pin, this holds no delta. Only the writer calls it. */
    public void keepForCrash(boolean isKept) {
        isKeptForCrash = isKept;
    }

    boolean isKeptForCrash() {
        return isKeptForCrash;
    }

    boolean isRetired() {
        return pins.get() < 0;
    }

    boolean tryRetire() {
        return pins.get() == 0 && pins.compareAndSet(0, RETIRED);
    }
}
