package dev.tidemark.space;

import dev.tidemark.internal.store.DataFileNames;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;

/** A store's directory as the operating system sees it. */
public final class StoreFiles {
    /** The files that hold data. Opening the lock file, as a copy would, drops this process's lock. */
    public static final List<String> NAMES = List.of("tidemark.data", "tidemark.log", "tidemark.log2");

    private StoreFiles() {}

    public static Path dataIn(Path directory) {
        return directory.resolve(
                DataFileNames.current(List.of(directory.toFile().list())));
    }

    public static long bytesIn(Path directory) {
        return Arrays.stream(directory.toFile().listFiles())
                .mapToLong(File::length)
                .sum();
    }

    /** Copies an open, idle store, which gives what killing its process would leave. */
    public static Path copyAsIfKilled(Path directory, Path target) {
        try {
            Files.createDirectories(target);
            for (String name : NAMES) {
                Files.copy(
                        name.equals(NAMES.get(0)) ? dataIn(directory) : directory.resolve(name),
                        target.resolve(name),
                        StandardCopyOption.REPLACE_EXISTING);
            }
            return target;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
