package dev.tidemark.bench.suite;

import dev.tidemark.bench.harness.DataSet;
import java.util.List;
import java.util.Locale;

/** Refuses a run that would fill the disk, before it starts. */
final class DiskBudget {
    /** Above what any store takes for a loaded row. */
    private static final long TIMER_BYTES = 80;

    private static final long SESSION_BYTES = 130;
    /** A private copy, and what writing to it adds. */
    private static final int WORKING_COPIES = 3;

    /** Inserts add rows for as long as their window lasts, and MVStore adds a chunk for each commit. */
    private static final long GROWTH_BYTES_PER_SECOND = 150_000_000;

    private static final long LOG_BYTES = 512L << 20;

    private DiskBudget() {}

    /** @throws IllegalArgumentException if the run needs more than {@code usableBytes} */
    static void check(List<Cell> cells, long usableBytes) {
        long dataSetBytes = cells.stream()
                .filter(cell -> cell.rows() > 0)
                .map(cell -> cell.dataSet().orElse(new DataSet(cell.store(), DataSet.Shape.TIMERS, cell.rows())))
                .distinct()
                .filter(dataSet -> !dataSet.exists())
                .mapToLong(set -> set.rows() * (set.shape() == DataSet.Shape.SESSIONS ? SESSION_BYTES : TIMER_BYTES))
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

    /** A huge data set is copied only to be written to, and a load builds a new one before it drops the old. */
    private static long workingBytes(Cell cell) {
        if (!cell.isHuge()) {
            return cell.rows() * TIMER_BYTES * WORKING_COPIES;
        }
        boolean reloads =
                cell.dataSet().isEmpty() && new DataSet(cell.store(), DataSet.Shape.TIMERS, cell.rows()).exists();
        return reloads || cell.step().windowed ? cell.rows() * TIMER_BYTES : 0;
    }
}
