package dev.tidemark;

import java.time.Duration;

/** A store's size, and its work since it was opened, at one moment. The figures of space are as of the last write, or the work in the background that followed it. */
public sealed interface Stats permits StatsRecord {
    /** The rows in all indexes. */
    long rows();

    /** The data file's length: the used, free and held bytes together. */
    long dataFileBytes();

    /** The pages of the latest commit. */
    long usedBytes();

    /** Space that later writes will fill, or that {@link Store#compact} would give back. */
    long freeBytes();

    /** Replaced pages that wait for a snapshot to close or for the next flush, and the last flush's image of the deltas. */
    long heldBytes();

    /** The log records that recovery would replay. */
    long logBytes();

    /** The length of both log files. */
    long logFileBytes();

    /** The snapshots not yet closed. */
    int openSnapshots();

    /** How long the oldest of them has been open; zero if there is none. */
    Duration oldestSnapshotAge();

    /** The transactions that changed something. */
    long commits();

    /** The pages touched by reads and writes; a cursor's count once it is closed. */
    long pagesRead();

    /** The 4 KiB pages written to the data file, but for its headers. */
    long pagesWritten();

    /** The bytes of log records written. */
    long logBytesWritten();

    /** The syncs that commits and flushes made. */
    long syncs();

    /** The times that the data file was made durable and the log emptied. */
    long flushes();
}
