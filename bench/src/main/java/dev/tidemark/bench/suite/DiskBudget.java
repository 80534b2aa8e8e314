package dev.tidemark.bench.suite;

import dev.tidemark.bench.harness.DataSet;
import java.util.List;
import java.util.Locale;

/** Refuses a run that would fill the disk, before it starts. */
final class DiskBudget {
    /** Above what any store takes for a loaded row. */
    private static final long TIMER_BYTES = 80;

    /** A private copy, and what writing to it adds. */
    private static final int WORKING_COPIES = 6;

    /** Inserts add rows for as long as their window lasts, and MVStore keeps its dead chunks for a while. */
    private static final long GROWTH_BYTES_PER_SECOND = 150_000_000;

    private static final long LOG_BYTES = 512L << 20;

    private DiskBudget() {}

    /** @throws IllegalArgumentException if the run needs more than {@code usableBytes} */
    static void check(List<Cell> cells, long usableBytes) {
        long dataSetBytes = cells.stream()
                .flatMap(cell -> cell.dataSet().stream())
                .distinct()
                .filter(dataSet -> !dataSet.exists())
                .mapToLong(set -> set.rows() * bytesPerRow(set.shape()))
                .sum();
        long workingBytes = cells.stream()
                .mapToLong(cell -> workingBytes(cell) + cell.seconds() * GROWTH_BYTES_PER_SECOND)
                .max()
                .orElse(0);
        long neededBytes = dataSetBytes + workingBytes + LOG_BYTES;
        if (neededBytes > usableBytes) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "this run needs about %,.1f GB of disk and %,.1f GB is free; select less, or name a folder on"
                            + " another disk with --data",
                    neededBytes / 1e9,
                    usableBytes / 1e9));
        }
    }

    /** Above what any store takes. A run's rows make a tenth as many records or orders, and a fifth as many queued timers. */
    private static long bytesPerRow(DataSet.Shape shape) {
        return switch (shape) {
            case TIMERS, QUEUE -> TIMER_BYTES;
            case AGED, SESSIONS -> 130;
            case RECORDS -> 250;
            case ORDERS -> 30;
        };
    }

    /** A huge data set is copied only to be written to. A step without a data set loads a store of its own. */
    private static long workingBytes(Cell cell) {
        if (!cell.isHuge()) {
            return cell.rows() * TIMER_BYTES * WORKING_COPIES;
        }
        return cell.dataSet().isEmpty() || cell.step().windowSeconds > 0 ? cell.rows() * TIMER_BYTES : 0;
    }
}
