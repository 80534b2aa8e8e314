package dev.tidemark.internal.store;

import java.security.SecureRandom;
import java.util.function.LongSupplier;

/**
 * The engine's fixed sizes. Tests shrink them, so that small workloads reach every path.
 *
 * @param chunkShift the data file is mapped in chunks of {@code 2^chunkShift} pages
 * @param reservePages free pages kept for deletes and flushes on a full disk
 * @param maxPrivatePages a transaction spills at this many pages, or sooner if the write buffer is smaller
 * @param maxCachedPages a tree is written back at this many cached pages, or sooner if the write buffer is smaller
 * @param minHeldPages no flush is made just to win back fewer pages than this
 * @param initialLogBytes a multiple of 4,096, and at least 8,192
 * @param maxLogBytes a multiple of 4,096; it bounds the work of recovery
 * @param maxRecordBytes a transaction that needs a larger log record commits by flush
 * @param idsPerReservation how far ids jump after a crash
 * @param syncsInBackground whether threads sync the data file early, and a buffered store's log
 * @param random gives store ids, index ids and log salts
 */
public record Tuning(
        int chunkShift,
        int reservePages,
        int maxPrivatePages,
        int maxCachedPages,
        int minHeldPages,
        int initialLogBytes,
        int maxLogBytes,
        int maxRecordBytes,
        long idsPerReservation,
        boolean syncsInBackground,
        LongSupplier random) {

    public static Tuning standard() {
        return new Tuning(
                17,
                256,
                Integer.MAX_VALUE,
                Integer.MAX_VALUE,
                1024,
                256 << 10,
                16 << 20,
                1 << 20,
                1L << 28,
                true,
                new SecureRandom()::nextLong);
    }

    /**
     * Fits the buffers in a budget. Private pages and cached ones get three eighths each. The rest is for the log
     * record, which is held twice, the pages of a large value, and those that one operation adds past the limit.
     */
    public Tuning within(long budgetBytes) {
        long sharePages = budgetBytes / 8 * 3 / 4096;
        return new Tuning(
                chunkShift,
                reservePages,
                (int) Math.min(maxPrivatePages, sharePages),
                (int) Math.min(maxCachedPages, sharePages),
                minHeldPages,
                initialLogBytes,
                maxLogBytes,
                (int) Math.min(maxRecordBytes, budgetBytes / 16),
                idsPerReservation,
                syncsInBackground,
                random);
    }

    /** Beyond the reach of thousands of crashes of the original, so that its saved id bounds spare the copy's rows. */
    public long firstIdOfBackup(long nextId) {
        long jump = Math.min(idsPerReservation, Long.MAX_VALUE >> 12) << 12;
        return nextId + Math.min(jump, Long.MAX_VALUE - nextId);
    }

    /** Where a reservation that starts at {@code nextId} ends. */
    public long idLimitFrom(long nextId) {
        return nextId + Math.min(idsPerReservation, Long.MAX_VALUE - nextId);
    }
}
