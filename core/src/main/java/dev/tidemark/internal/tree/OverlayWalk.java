package dev.tidemark.internal.tree;

import org.jspecify.annotations.Nullable;

/** Visits the rows of one tree, less those whose keys are in a second, together with those of a third. */
final class OverlayWalk extends Walk {
    private final LeafWalk base;
    private final LeafWalk removed;
    private final LeafWalk added;
    private final boolean reversed;
    private LeafWalk current;
    private byte[] key = KeyBytes.START;

    OverlayWalk(LeafWalk base, LeafWalk removed, LeafWalk added, boolean reversed) {
        this.base = base;
        this.removed = removed;
        this.added = added;
        this.reversed = reversed;
        current = base;
    }

    @Override
    Node leaf() {
        return current.leaf();
    }

    @Override
    boolean start(byte[] cut) {
        start(base, cut);
        start(removed, cut);
        start(added, cut);
        return next();
    }

    private static void start(LeafWalk walk, byte[] cut) {
        if (!walk.start(cut)) {
            walk.from = walk.to;
        }
    }

    @Override
    boolean next() {
        while (hasRow(base)) {
            LeafWalk nearest = nearestChange();
            if (nearest == null) {
                return take(base, base.to - base.from);
            }
            int order = order(base, 0, nearest);
            if (order < 0) {
                return take(base, rowsBefore(base, nearest));
            }
            if (nearest == added) {
                return take(added, rowsBefore(added, base));
            }
            skip(base, order == 0 ? 1 : 0);
            skip(removed, 1);
        }
        return hasRow(added) && take(added, added.to - added.from);
    }

    private static boolean hasRow(LeafWalk walk) {
        while (walk.from >= walk.to) {
            if (!walk.next()) {
                return false;
            }
        }
        return true;
    }

    private @Nullable LeafWalk nearestChange() {
        if (!hasRow(removed)) {
            return hasRow(added) ? added : null;
        }
        return hasRow(added) && order(added, 0, removed) < 0 ? added : removed;
    }

    /** How many of one walk's rows come before the next of the other. The first is known to. */
    private int rowsBefore(LeafWalk one, LeafWalk other) {
        if (one.to - one.from == 1 || (one == added && order(one, 1, other) >= 0)) {
            return 1;
        }
        int slot = reversed ? other.to - 1 : other.from;
        int length = other.leaf().keyLength(slot);
        if (key.length < length) {
            key = new byte[2 * length];
        }
        other.leaf().copyKey(slot, key);
        int found = one.leaf().search(key, length);
        int rows = reversed ? one.to - (found >= 0 ? found + 1 : ~found) : (found >= 0 ? found : ~found) - one.from;
        return Math.max(1, Math.min(rows, one.to - one.from));
    }

    /** Negative if the row that is {@code ahead} rows on in one walk comes before the next row of the other. */
    private int order(LeafWalk one, int ahead, LeafWalk other) {
        return reversed
                ? other.leaf().compareKey(other.to - 1, one.leaf(), one.to - 1 - ahead)
                : one.leaf().compareKey(one.from + ahead, other.leaf(), other.from);
    }

    private boolean take(LeafWalk walk, int rows) {
        current = walk;
        from = reversed ? walk.to - rows : walk.from;
        to = from + rows;
        skip(walk, rows);
        return true;
    }

    private void skip(LeafWalk walk, int rows) {
        if (reversed) {
            walk.to -= rows;
        } else {
            walk.from += rows;
        }
    }
}
