package dev.tidemark.internal.file;

import dev.tidemark.StoreFullException;
import dev.tidemark.TidemarkException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** Turns the JDK's I/O errors into Tidemark's. */
final class IoErrors {
    private static final long NEARLY_FULL_BYTES = 1 << 20;

    private IoErrors() {}

    static TidemarkException failed(String action, Path path, IOException cause) {
        return new TidemarkException("Cannot " + action + " " + path + ": " + cause, cause);
    }

    /** For an action that takes space. */
    static TidemarkException failedToGrow(String action, Path path, IOException cause) {
        return failedToGrow(action, path, cause, 0);
    }

    static TidemarkException failedToGrow(String action, Path path, IOException cause, long wantedBytes) {
        return isOutOfSpace(path, cause, LocalDisk.IS_WINDOWS ? Math.max(0, wantedBytes) : 0)
                ? new StoreFullException("No space left to " + action + " " + path, cause)
                : failed(action, path, cause);
    }

    /** Java hides the error number and the message follows the locale, so ask the file system too. */
    private static boolean isOutOfSpace(Path path, IOException cause, long wantedBytes) {
        String message = String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT);
        if (Stream.of("no space left", "quota exceeded", "not enough space").anyMatch(message::contains)) {
            return true;
        }
        Path directory = path.toAbsolutePath().getParent();
        return directory != null
                && directory.toFile().getTotalSpace() > 0
                && directory.toFile().getUsableSpace() < wantedBytes + NEARLY_FULL_BYTES;
    }
}
