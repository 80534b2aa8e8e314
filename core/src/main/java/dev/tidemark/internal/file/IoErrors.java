package dev.tidemark.internal.file;

import dev.tidemark.StoreFullException;
import dev.tidemark.TidemarkException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** Turns the JDK's I/O errors into Tidemark's. */
final class IoErrors {
    private static final long NEARLY_FULL_BYTES = 1 << 20;

    private IoErrors() {}

    static TidemarkException failed(String action, Path path, IOException cause) {
        return new TidemarkException("Cannot " + action + " " + path + ": " + cause, cause);
    }

    /** For an action that takes space. */
    static TidemarkException failedToGrow(String action, Path path, IOException cause) {
        return isOutOfSpace(path, cause)
                ? new StoreFullException("No space left to " + action + " " + path, cause)
                : failed(action, path, cause);
    }

    /** Java hides the error number and the message follows the locale, so ask the file system too. */
    private static boolean isOutOfSpace(Path path, IOException cause) {
        String message = String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT);
        if (message.contains("no space left") || message.contains("quota exceeded")) {
            return true;
        }
        Path directory = path.toAbsolutePath().getParent();
        return directory != null
                && directory.toFile().getTotalSpace() > 0
                && directory.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
    }
}
