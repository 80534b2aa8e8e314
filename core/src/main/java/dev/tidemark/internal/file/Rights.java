package dev.tidemark.internal.file;

import java.io.IOException;
import java.nio.file.Path;

/** Who may use a file, for the files that are made beside it, in its place or from it. */
public interface Rights {
    void createFile(Path file) throws IOException;

    void createDirectory(Path directory) throws IOException;
}
