package dev.tidemark.internal.index;

/**
 * Which writes a buffer takes.
 *
 * @param minLeaves an index of fewer is cheap to write in place
 * @param maxRowBytes a leaf of longer rows has so few that a merge would rewrite it for each one anyway
 */
public record BufferRule(int minLeaves, int maxRowBytes) {
    public static final BufferRule NEVER = new BufferRule(Integer.MAX_VALUE, 0);
}
