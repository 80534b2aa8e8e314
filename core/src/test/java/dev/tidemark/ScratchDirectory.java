package dev.tidemark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A temporary directory for tests that JUnit's {@code TempDir} does not reach, such as properties. */
public record ScratchDirectory(Path path) implements AutoCloseable {
    public static ScratchDirectory create() {
        try {
            return new ScratchDirectory(Files.createTempDirectory("tidemark-test"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        try (Stream<Path> entries = Files.walk(path)) {
            for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
                // On Windows, a child that has just ended may keep its files a moment longer.
                for (int tries = 0; tries < 100 && !entry.toFile().delete(); tries++) {
                    LockSupport.parkNanos(20_000_000);
                }
                Files.deleteIfExists(entry);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
