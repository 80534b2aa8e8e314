package dev.tidemark;

/**
 * What {@link Store#verify} found to be sound.
 *
 * @param indexes the indexes checked
 * @param rows the rows in them
 * @param pages the pages accounted for, in use or free
 * @param depth the levels of the deepest tree
 */
public record Verification(int indexes, long rows, long pages, int depth) {}
