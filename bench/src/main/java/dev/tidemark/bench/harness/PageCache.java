package dev.tidemark.bench.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import jnr.ffi.LibraryLoader;
import jnr.ffi.types.off_t;
import jnr.ffi.types.size_t;
import org.apache.commons.io.FileUtils;

/** Takes the benchmark's own files out of Linux's page cache. It needs no privilege, and touches no other file. */
public final class PageCache {
    private static final int READ_ONLY = 0;
    private static final int DONT_NEED = 4;
    private static final int PROBE_BYTES = 1 << 20;

    /** The C library's functions. */
    public interface Posix {
        int open(String path, int flags);

        int posix_fadvise(int file, @off_t long offset, @off_t long length, int advice);

        int fsync(int file);

        int close(int file);

        int madvise(@size_t long address, @size_t long length, int advice);
    }

    private final Posix posix = LibraryLoader.create(Posix.class).load("c");
    private List<String> liveMappings = List.of();

    /** Why files in the scratch folder cannot be made to come from a device, if they cannot. It tries one. */
    public static Optional<String> obstacle() throws IOException {
        if (!Files.isReadable(WriteCounters.PROCESS_IO)) {
            return Optional.of("it needs Linux's count of the bytes that a process reads from a device");
        }
        try (Scratch scratch = new Scratch()) {
            Path probe = Files.write(scratch.path().resolve("probe"), new byte[PROBE_BYTES]);
            new PageCache().evict(scratch.path());
            long before = deviceReadBytes();
            return Files.readAllBytes(probe).length <= deviceReadBytes() - before
                    ? Optional.empty()
                    : Optional.of("the file system of the data folder keeps files in memory, or counts no reads");
        }
    }

    /** What this process has brought into the page cache, read-ahead included. */
    public static long deviceReadBytes() throws IOException {
        return Long.parseLong(WriteCounters.ofProcess().getProperty("read_bytes"));
    }

    /** The kernel keeps a page that a mapping has touched. This makes this process's mappings forget, and changes no byte. */
    private void leaveMappings(Path folder) throws IOException {
        // A growing file leaves old mappings to the collector. One that went after it was listed would fail the call
        // below or, if its addresses were in use again, have that memory zeroed.
        if (!mappingsUnder(folder).equals(liveMappings)) {
            Garbage.unmap();
            liveMappings = mappingsUnder(folder);
        }
        for (String mapping : liveMappings) {
            String[] range = mapping.split("[- ]", 3);
            long start = Long.parseUnsignedLong(range[0], 16);
            if (posix.madvise(start, Long.parseUnsignedLong(range[1], 16) - start, DONT_NEED) != 0) {
                throw new IOException("A mapping keeps its pages: " + mapping);
            }
        }
    }

    private static List<String> mappingsUnder(Path folder) throws IOException {
        String files = " " + folder.toRealPath() + "/";
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(mapping -> mapping.contains(files))
                .toList();
    }

    /** A store may have the files open, as long as it is not writing. */
    public void evict(Path folder) throws IOException {
        leaveMappings(folder);
        for (File file : FileUtils.listFiles(folder.toFile(), null, true)) {
            int descriptor = posix.open(file.getPath(), READ_ONLY);
            int error = posix.fsync(descriptor) | posix.posix_fadvise(descriptor, 0, 0, DONT_NEED);
            posix.close(descriptor);
            if (error != 0) {
                throw new IOException(file + " stays in the page cache: error " + error);
            }
        }
    }
}
