package dev.tidemark.internal.page;

/**
 * Caps on the writer's pages that hold however much memory there is.
 *
 * @param privatePages a transaction spills at this many
 * @param cachedPages a tree is written back at this many
 * @param hotLeaves how many of the leaves used last are remembered
 */
public record PageLimits(int privatePages, int cachedPages, int hotLeaves) {}
