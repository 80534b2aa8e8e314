package dev.tidemark.model;

import static org.junit.jupiter.api.Assertions.assertTrue;

/** The most levels and bytes that a sound tree needs for its rows, whatever their order of arrival. */
public final class Room {
    static final int PAGE_BYTES = 4096;

    private Room() {}

    /** Even the longest keys leave an inner page room for two children. Deletes may leave a few levels to spare. */
    public static int levels(long rows) {
        return 3 + Long.SIZE - Long.numberOfLeadingZeros(rows);
    }

    public static void assertDepth(int depth, long rows) {
        assertTrue(depth <= levels(rows), () -> "A tree of " + rows + " rows has " + depth + " levels");
    }

    /**
     * A row's share of leaves that are a quarter full, as much again for its key in the pages above, and the pages of
     * a large value.
     */
    public static long bytesFor(int keyBytes, int valueBytes) {
        int cellBytes = Edges.ID_BYTES + keyBytes;
        if (cellBytes + valueBytes <= Edges.CELL_BYTES) {
            return 4L * (cellBytes + valueBytes + keyBytes + 8);
        }
        long pages = (valueBytes - 1L) / Edges.VALUE_PAGE_BYTES + 1;
        long directories = pages > Edges.LISTED_VALUE_PAGES ? (pages - 1) / Edges.PAGES_PER_DIRECTORY + 1 : 0;
        return bytesFor(keyBytes, 80) + (pages + directories) * PAGE_BYTES;
    }

    public static void assertBytes(String what, long bytes, long allowed) {
        assertTrue(bytes <= allowed, () -> what + " takes " + bytes + " bytes, and should take at most " + allowed);
    }
}
