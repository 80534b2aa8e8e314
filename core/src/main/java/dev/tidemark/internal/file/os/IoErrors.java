package dev.tidemark.internal.file.os;

import dev.tidemark.StoreFullException;
import dev.tidemark.TidemarkException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** Turns the JDK's I/O errors into Tidemark's. */
public final class IoErrors {
    private static final long NEARLY_FULL_BYTES = 1 << 20;

    /** I/O with a result. */
    public interface Call<T> {
        T call() throws IOException;
    }

    /** I/O without one. */
    public interface Action {
        void run() throws IOException;
    }

    private IoErrors() {}

    /** {@code action} completes "Cannot", in the message of a failure. */
    public static <T> T call(String action, Path path, Call<T> call) {
        try {
            return call.call();
        } catch (IOException failure) {
            throw failed(action, path, failure);
        }
    }

    public static void run(String action, Path path, Action work) {
        try {
            work.run();
        } catch (IOException failure) {
            throw failed(action, path, failure);
        }
    }

    public static TidemarkException failed(String action, Path path, IOException cause) {
        return new TidemarkException("Cannot " + action + " " + path + ": " + cause, cause);
    }

    /** For an action that takes space. */
    public static TidemarkException failedToGrow(String action, Path path, IOException cause) {
        return failedToGrow(action, path, cause, 0);
    }

    public static TidemarkException failedToGrow(String action, Path path, IOException cause, long wantedBytes) {
        return isOutOfSpace(path, cause, Platform.IS_WINDOWS ? Math.max(0, wantedBytes) : 0)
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
