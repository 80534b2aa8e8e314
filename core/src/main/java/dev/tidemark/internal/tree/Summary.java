package dev.tidemark.internal.tree;

import dev.tidemark.internal.delta.Tally;

/** What a parent knows about the pages below one child. All of it is exact, but leaves out their deltas. */
record Summary(long rows, long minId, long maxId, boolean hasLarge) {
    Tally tally() {
        return new Tally().set(rows, minId, maxId);
    }
}
