package dev.tidemark.internal.version;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.page.PageFile;
import java.util.concurrent.atomic.AtomicInteger;

/** A store at one commit. None of its pages is reused until it is retired, and a pin prevents that. */
public final class Version {
    /** So far below zero that the failed pins of racing readers cannot bring it back. */
    private static final int RETIRED = Integer.MIN_VALUE;

    /** Counts the commits since the store was opened. */
    public final long commit;
    /** None of its pages was born later. */
    public final long generation;

    public final Catalog catalog;
    public final long lastId;
    public final PageFile file;
    /** The log must be synced this far for the commit to be durable. */
    public final int logEnd;

    private final AtomicInteger pins = new AtomicInteger();

    public Version(long commit, long generation, Catalog catalog, long lastId, PageFile file, int logEnd) {
        this.commit = commit;
        this.generation = generation;
        this.catalog = catalog;
        this.lastId = lastId;
        this.file = file;
        this.logEnd = logEnd;
    }

    public boolean tryPin() {
        return pins.getAndIncrement() >= 0;
    }

    public void unpin() {
        pins.getAndDecrement();
    }

    boolean tryRetire() {
        return pins.get() == 0 && pins.compareAndSet(0, RETIRED);
    }
}
