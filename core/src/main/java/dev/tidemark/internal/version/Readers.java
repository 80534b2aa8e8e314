package dev.tidemark.internal.version;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** What the reads of one store share: whether it is still open, its snapshots, and the count of pages read. */
public final class Readers {
    private final String store;
    private final LongAdder pagesRead;
    private final Set<PinnedVersion> snapshots = ConcurrentHashMap.newKeySet();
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
        snapshots.add(snapshot);
        // Either this sees that the store has closed, or close sees the snapshot.
        requireOpen();
        return snapshot;
    }

    void forget(PinnedVersion snapshot) {
        snapshots.remove(snapshot);
    }

    void countPages(long pages) {
        pagesRead.add(pages);
    }

    public int openSnapshots() {
        return snapshots.size();
    }

    public Duration oldestSnapshotAge() {
        long now = System.nanoTime();
        return Duration.ofNanos(snapshots.stream()
                .mapToLong(snapshot -> Math.max(0, now - snapshot.openedNanos()))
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
        snapshots.forEach(PinnedVersion::close);
    }
}
