package dev.tidemark.bench.harness;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;

/**
 * Linux's counters of written bytes at one moment. Those of the process cover all its threads.
 *
 * @param calledBytes what the process has handed over in write calls
 * @param dirtiedBytes what it has made dirty in the page cache, less what it deleted while still dirty
 * @param diskBytes what the block device under the scratch folder has written, if it has one of its own
 */
public record WriteCounters(long calledBytes, long dirtiedBytes, OptionalLong diskBytes) {
    static final Path PROCESS_IO = Path.of("/proc/self/io");
    private static final int SECTORS_WRITTEN_FIELD = 6;
    private static final int SECTOR_BYTES = 512;

    /** Empty everywhere but on Linux. */
    public static Optional<WriteCounters> read() throws IOException {
        if (!Files.isReadable(PROCESS_IO)) {
            return Optional.empty();
        }
        Properties process = ofProcess();
        return Optional.of(new WriteCounters(
                Long.parseLong(process.getProperty("wchar")),
                Long.parseLong(process.getProperty("write_bytes"))
                        - Long.parseLong(process.getProperty("cancelled_write_bytes")),
                diskBytesUnder(Scratch.ROOT)));
    }

    static Properties ofProcess() throws IOException {
        Properties process = new Properties();
        try (InputStream in = Files.newInputStream(PROCESS_IO)) {
            process.load(in);
        }
        return process;
    }

    private static OptionalLong diskBytesUnder(Path folder) throws IOException {
        long device = (Long) Files.getAttribute(folder, "unix:dev");
        long major = (device >> 8) & 0xfff;
        long minor = (device & 0xff) | ((device >> 12) & 0xfff00);
        Path stat = Path.of("/sys/dev/block", major + ":" + minor, "stat");
        if (!Files.isReadable(stat)) {
            return OptionalLong.empty();
        }
        String[] fields = Files.readString(stat).strip().split("\\s+", -1);
        return OptionalLong.of(Long.parseLong(fields[SECTORS_WRITTEN_FIELD]) * SECTOR_BYTES);
    }

    /**
     * What this process sent to the device between two readings, each taken after a sync. Both counters can only
     * overstate it: the disk's includes other processes, and the process is charged a whole folio, of up to 2 MiB, for
     * dirtying one block of it.
     */
    public long deviceBytesSince(WriteCounters start) {
        long dirtied = dirtiedBytes - start.dirtiedBytes;
        return diskBytes.isPresent() && start.diskBytes.isPresent()
                ? Math.min(dirtied, diskBytes.getAsLong() - start.diskBytes.getAsLong())
                : dirtied;
    }
}
