package dev.tidemark.bench.harness;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import org.apache.commons.io.FileUtils;

/** Counters of bytes. Those that only grow are read twice and subtracted. */
public final class Meters {
    private static final Path PROCESS_IO = Path.of("/proc/self/io");
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Meters() {}

    /** What this process has handed to the operating system in write calls, and what that caused to go to a device. */
    public record Writes(long osBytes, long deviceBytes) {}

    /** Empty where the operating system does not tell, which is everywhere but on Linux. */
    public static Optional<Writes> processWrites() throws IOException {
        if (!Files.isReadable(PROCESS_IO)) {
            return Optional.empty();
        }
        Properties counters = new Properties();
        try (InputStream in = Files.newInputStream(PROCESS_IO)) {
            counters.load(in);
        }
        // A page that was deleted while it was still dirty never reached the device.
        long deviceBytes = Long.parseLong(counters.getProperty("write_bytes"))
                - Long.parseLong(counters.getProperty("cancelled_write_bytes"));
        return Optional.of(new Writes(Long.parseLong(counters.getProperty("wchar")), deviceBytes));
    }

    public static long threadAllocatedBytes() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    /** The lengths of all files in a folder. */
    public static long diskBytes(Path folder) {
        return FileUtils.sizeOfDirectory(folder.toFile());
    }
}
