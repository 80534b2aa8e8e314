package dev.tidemark.internal.version;

import dev.tidemark.internal.catalog.Catalog;
import java.lang.ref.Reference;

/** A snapshot's hold on a version. Any thread may read through it, or close it. */
public final class PinnedVersion implements AutoCloseable {
    private final Readers readers;
    private final Version version;
    final Readers.Pin pin;

    /** Also set when the store closes, so that a cursor has one flag to check. */
    private volatile boolean isClosed;

    PinnedVersion(Readers readers, Version version) {
        this.readers = readers;
        this.version = version;
        pin = readers.new Pin(this, version);
    }

    public Catalog catalog() {
        requireOpen();
        return version.catalog;
    }

    public Reading startReading() {
        requireOpen();
        return new Reading(readers, version, this);
    }

    @SuppressWarnings("ReachabilityFenceUsage") // A read that throws has no result to protect.
    public void requireOpen() {
        if (isClosed) {
            readers.requireOpen();
            throw new IllegalStateException("The snapshot is closed");
        }
        // Every read ends here, and the pages are let go once this is unreachable.
        Reference.reachabilityFence(this);
    }

    @Override
    public void close() {
        isClosed = true;
        pin.release();
    }
}
