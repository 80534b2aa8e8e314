package dev.tidemark.internal.engine;

/** How the files were used when the writer last finished. */
public record SpaceUsage(
        long dataFileBytes, long usedBytes, long freeBytes, long heldBytes, long logBytes, long logFileBytes) {}
