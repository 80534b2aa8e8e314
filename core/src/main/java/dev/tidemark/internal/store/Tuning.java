package dev.tidemark.internal.store;

import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.internal.page.PageFile;
import dev.tidemark.internal.telemetry.Counters;
import java.security.SecureRandom;
import java.util.function.LongSupplier;

/**
 * The engine's fixed sizes, and what it takes from the process. Tests shrink the sizes, so that small workloads reach
 * every path.
 *
 * @param chunkShift the data file is mapped in chunks of {@code 2^chunkShift} pages
 * @param reservePages free pages kept for deletes and flushes on a full disk
 * @param minHeldPages no flush is made just to win back fewer pages than this
 * @param idsPerReservation how far ids jump after a crash
 * @param privatePages a transaction spills at this many, however much memory there is
 * @param writeBufferBytes the most of {@code memory} that the store takes
 * @param random gives store ids, index ids and log salts
 */
public record Tuning(
        int chunkShift,
        int reservePages,
        int minHeldPages,
        long idsPerReservation,
        int privatePages,
        LogSizes log,
        Folds folds,
        long writeBufferBytes,
        MemoryPool memory,
        Background background,
        LongSupplier random) {
    /**
     * The sizes of logs and their records.
     *
     * @param initialBytes of each log: a multiple of 4,096, and at least 8,192
     * @param maxBytes of each log of a large store: a multiple of 16,384. It bounds the work of recovery.
     * @param maxRecordBytes a transaction that needs a larger record commits by flush, unless that would write even more
     */
    public record LogSizes(int initialBytes, int maxBytes, int maxRecordBytes) {}

    /**
     * When deltas are folded.
     *
     * @param minBytes a store's deltas may always take this much, memory allowing
     * @param usedBytesPerDeltaByte beyond that, they take at most a byte for so many of the store's
     * @param leavesPerStep about how many leaves one commit folds
     */
    public record Folds(Deltas.Limits perLeaf, int minBytes, int usedBytesPerDeltaByte, int leavesPerStep) {}

    public static Tuning standard() {
        return new Tuning(
                17,
                256,
                1024,
                1L << 28,
                Integer.MAX_VALUE,
                new LogSizes(128 << 10, 32 << 20, 1 << 20),
                new Folds(new Deltas.Limits(64, 16 << 10), 64 << 10, 8, 256),
                Long.MAX_VALUE,
                MemoryPool.ofProcess(),
                SharedThreads.INSTANCE,
                new SecureRandom()::nextLong);
    }

    /** Fits the pages in a budget, beside the log record, which is held twice. */
    public Tuning within(long budgetBytes) {
        LogSizes fitted =
                new LogSizes(log.initialBytes, log.maxBytes, (int) Math.min(log.maxRecordBytes, budgetBytes / 16));
        long pageBytes = Math.min(writeBufferBytes, budgetBytes - 2L * fitted.maxRecordBytes);
        return new Tuning(
                chunkShift,
                reservePages,
                minHeldPages,
                idsPerReservation,
                privatePages,
                fitted,
                folds,
                pageBytes,
                memory,
                background,
                random);
    }

    PageFile pagesOf(DiskFile file, Counters counters) {
        return new PageFile(file, chunkShift, memory.newShare(writeBufferBytes), counters.pagesWritten());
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
