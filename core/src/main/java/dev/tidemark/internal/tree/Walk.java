package dev.tidemark.internal.tree;

/** Visits rows in order, a stretch of one leaf at a time. The caller narrows the stretch as it takes rows. */
abstract class Walk {
    /** The slots of the current stretch: from {@code from} to before {@code to}. */
    int from;

    int to;

    abstract Node leaf();

    /** Moves to the first stretch past {@code cut}, which must not lie before the bounds. False if there is none. */
    abstract boolean start(byte[] cut);

    abstract boolean next();
}
