package dev.tidemark.internal.delta;

/** The number of rows in a subtree, deltas included, and their lowest and highest id. Reusable. */
public class Tally {
    public long rows;
    public long minId = Long.MAX_VALUE;
    public long maxId;

    public Tally set(long newRows, long newMinId, long newMaxId) {
        rows = newRows;
        minId = newMinId;
        maxId = newMaxId;
        return this;
    }

    /** No bounds take such a subtree whole or pass it by, so whoever needs to know opens it. */
    public Tally setUnknown() {
        return set(0, 0, Long.MAX_VALUE);
    }

    public boolean isKnown() {
        return minId > 0;
    }

    public Tally add(long moreRows, long theirMinId, long theirMaxId) {
        return set(rows + moreRows, Math.min(minId, theirMinId), Math.max(maxId, theirMaxId));
    }

    public Tally add(Tally other) {
        return add(other.rows, other.minId, other.maxId);
    }

    public boolean isSameAs(Tally other) {
        return rows == other.rows && minId == other.minId && maxId == other.maxId;
    }
}
