package dev.tidemark.internal.version;

import dev.tidemark.internal.telemetry.Telemetry;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** What the reads of one store share: whether it is still open, its snapshots, and the count of pages read. */
public final class Readers {
    /** What is left of a snapshot that its user has dropped. */
    final class Pin extends WeakReference<PinnedVersion> {
        private final Version version;
        private final long openedNanos = System.nanoTime();

        Pin(PinnedVersion snapshot, Version version) {
            super(snapshot, unreachable);
            this.version = version;
        }

        /** Returns whether it was still held. */
        boolean release() {
            boolean wasHeld = pins.remove(this);
            if (wasHeld) {
                version.unpin();
            }
            return wasHeld;
        }
    }

    private final String store;
    private final LongAdder pagesRead;
    private final Set<Pin> pins = ConcurrentHashMap.newKeySet();
    private final ReferenceQueue<PinnedVersion> unreachable = new ReferenceQueue<>();
    private volatile boolean isClosed;

    public Readers(String store, LongAdder pagesRead) {
        this.store = store;
        this.pagesRead = pagesRead;
    }

    /** Runs one call on a version that the caller has pinned. */
    public <T> T read(Version pinned, Function<Reading, T> call) {
        return new Reading(this, pinned, null).run(call);
    }

    /** Takes over the caller's pin. */
    public PinnedVersion snapshot(Version pinned) {
        PinnedVersion snapshot = new PinnedVersion(this, pinned);
        pins.add(snapshot.pin);
        // Either this sees that the store has closed, or close sees the snapshot.
        requireOpen();
        return snapshot;
    }

    /** Releases the snapshots that were never closed, and that no reader, cursor or stream can reach. */
    public void releaseDropped() {
        int released = 0;
        for (Reference<?> pin = unreachable.poll(); pin != null; pin = unreachable.poll()) {
            released += ((Pin) pin).release() ? 1 : 0;
        }
        if (released > 0) {
            Telemetry.snapshotsDropped(store, released);
        }
    }

    void countPages(long pages) {
        pagesRead.add(pages);
    }

    public int openSnapshots() {
        releaseDropped();
        return pins.size();
    }

    public Duration oldestSnapshotAge() {
        long now = System.nanoTime();
        return Duration.ofNanos(pins.stream()
                .mapToLong(pin -> Math.max(0, now - pin.openedNanos))
                .max()
                .orElse(0));
    }

    public boolean isClosed() {
        return isClosed;
    }

    public void requireOpen() {
        if (isClosed) {
            throw new IllegalStateException("The store at " + store + " is closed");
        }
    }

    /** Readers are not waited for: they find out after their read. */
    public void close() {
        isClosed = true;
        for (Pin pin : pins) {
            PinnedVersion snapshot = pin.get();
            if (snapshot != null) {
                snapshot.close();
            }
            pin.release();
        }
    }
}
