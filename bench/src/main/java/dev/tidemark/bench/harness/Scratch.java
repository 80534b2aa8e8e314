package dev.tidemark.bench.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/**
 * A folder that is deleted when it is closed, or else when the JVM exits. Folders are named by environment variables,
 * which forks inherit and JMH does not record, so no path reaches a result file.
 */
public final class Scratch implements AutoCloseable {
    static final Path ROOT = createRoot();

    private final Path path;

    public Scratch() throws IOException {
        path = Files.createTempDirectory(ROOT, "store");
    }

    /** Where data sets live: the folder that the user keeps them in, or else one that goes with this JVM. */
    static Path dataFolder() {
        String kept = System.getenv("TIDEMARK_BENCH_DATA");
        return kept == null ? ROOT : Path.of(kept);
    }

    private static Path createRoot() {
        var environment = System.getenv();
        String fallback = environment.getOrDefault("TIDEMARK_BENCH_DATA", System.getProperty("java.io.tmpdir"));
        try {
            Path parent =
                    Files.createDirectories(Path.of(environment.getOrDefault("TIDEMARK_BENCH_SCRATCH", fallback)));
            Path root = Files.createTempDirectory(parent, "tidemark-scratch");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(root.toFile())));
            return root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        try {
            FileUtils.deleteDirectory(path.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
