package dev.tidemark.internal.file.os;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** Which operating system this is, and how it tells files apart. */
public final class Platform {
    public static final boolean IS_WINDOWS = File.separatorChar == '\\';
    public static final boolean IS_LINUX = !IS_WINDOWS && Files.exists(Path.of("/proc/self/stat"));

    private Platform() {}

    /** What tells the file at a path from any other that exists, or null if there is none. */
    public static @Nullable Object keyAt(Path path) throws IOException {
        try {
            return existingKeyAt(path);
        } catch (NoSuchFileException missing) {
            return null;
        }
    }

    public static Object existingKeyAt(Path path) throws IOException {
        BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
        // Not toRealPath, which needs the right to list every directory above.
        return IS_WINDOWS ? path.toFile().getCanonicalFile() : found.fileKey();
    }
}
