package dev.tidemark.internal.file;

import dev.tidemark.TidemarkException;

/** A file was removed, replaced or overwritten while it was open. What the call was to write is not stored, and the data file is whole. */
public final class LostFileException extends TidemarkException {
    private static final long serialVersionUID = 1;

    public LostFileException(String message) {
        super(message + " while the store was open");
    }
}
