package dev.tidemark.internal.delta;

import java.lang.invoke.VarHandle;

/**
 * What has been written below one page since the page was made. A leaf's delta has the {@linkplain Entry entries}, in the
 * order of writing. Each page above it has one too, with no entries. All have an exact {@link Tally} of their subtree.
 *
 * <p>The writer changes it in place while others read it. Each piece of work has a higher <em>stamp</em> than the last,
 * and a version sees the stamps up to its generation. Three rules keep readers right without a lock:
 *
 * <ol>
 *   <li>The writer stamps a delta before it changes the tally. A reader reads the tally first, and trusts it only if it
 *       sees the stamp.
 *   <li>An entry is whole before the length covers it.
 *   <li>After a move, a rollback or a release, and before the memory is used again, the writer counts a change. A reader
 *       works on a copy, which it takes again if the count has moved.
 * </ol>
 */
public final class Delta {
    static final long NOT_STORED = -1;

    /** Of the work that made it. No earlier version needs it. */
    public final long firstStamp;

    long stamp;
    long rows;
    long minId;
    long maxId;
    /** A bit for each entry's slot, modulo 64. */
    long slots;

    int changes;
    int address = DeltaMemory.NONE;
    int length;
    int entries;
    /** The entries in so many bytes are from before the store was opened, and their stamps mean nothing. */
    int inherited;
    /** Where those are in the image, unless they are in memory. */
    long storedAt = NOT_STORED;

    Delta(long firstStamp, long stamp, Tally tally) {
        this.firstStamp = firstStamp;
        this.stamp = stamp;
        set(tally);
    }

    /** Of the last write below the page. */
    public long stamp() {
        return stamp;
    }

    /** Unknown if the last write is after {@code through}. */
    public Tally tally(long through, Tally into) {
        int before = changes;
        VarHandle.acquireFence();
        into.set(rows, minId, maxId);
        VarHandle.acquireFence();
        boolean isSeen = stamp <= through;
        VarHandle.acquireFence();
        return isSeen && changes == before ? into : into.setUnknown();
    }

    /** The work must have {@linkplain Deltas#open opened} the delta. */
    public void set(Tally tally) {
        rows = tally.rows;
        minId = tally.minId;
        maxId = tally.maxId;
    }

    /** False if no entry has this place. */
    public boolean mayHave(int place) {
        return (slots & bitOf(place)) != 0;
    }

    static long bitOf(int place) {
        return 1L << (place >> 1);
    }

    int storedBytes() {
        return storedAt == NOT_STORED ? 0 : inherited;
    }

    void countChange() {
        VarHandle.releaseFence();
        changes++;
        VarHandle.releaseFence();
    }
}
