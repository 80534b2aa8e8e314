package dev.tidemark.internal.version;

import dev.tidemark.internal.catalog.Catalog;
import java.util.concurrent.atomic.AtomicBoolean;

/** A snapshot's hold on a version. Any thread may read through it, or close it. */
public final class PinnedVersion implements AutoCloseable {
    private final Readers readers;
    private final Version version;
    private final long openedNanos = System.nanoTime();
    private final AtomicBoolean isReleased = new AtomicBoolean();
    /** Also set when the store closes, so that a cursor has one flag to check. */
    private volatile boolean isClosed;

    PinnedVersion(Readers readers, Version version) {
        this.readers = readers;
        this.version = version;
    }

    public Catalog catalog() {
        requireOpen();
        return version.catalog;
    }

    public Reading startReading() {
        requireOpen();
        return new Reading(readers, version, this);
    }

    public void requireOpen() {
        if (isClosed) {
            readers.requireOpen();
            throw new IllegalStateException("The snapshot is closed");
        }
    }

    long openedNanos() {
        return openedNanos;
    }

    @Override
    public void close() {
        isClosed = true;
        if (isReleased.compareAndSet(false, true)) {
            readers.forget(this);
            version.unpin();
        }
    }
}
