package dev.tidemark.internal.log;

/**
 * What a header says about the two logs: which file is replayed first, and each log's salt and capacity. A capacity of 0
 * means that the log is not in use, as after a clean close.
 */
public record LogPlan(int firstFile, long firstSalt, int firstBytes, long secondSalt, int secondBytes) {
    public static final LogPlan NONE = new LogPlan(0, 0, 0, 0, 0);

    public boolean isInUse() {
        return firstBytes > 0;
    }

    public int bytesOf(int file) {
        return file == firstFile ? firstBytes : secondBytes;
    }

    int secondFile() {
        return 1 - firstFile;
    }
}
