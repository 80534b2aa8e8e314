package dev.tidemark.bench.harness;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** Counters of bytes. Those that only grow are read twice and subtracted. */
public final class Meters {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Meters() {}

    public static long threadAllocatedBytes() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    /** The lengths of all files in a folder. */
    public static long diskBytes(Path folder) {
        return FileUtils.sizeOfDirectory(folder.toFile());
    }
}
