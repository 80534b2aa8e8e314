package dev.tidemark;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A store's file is damaged or missing. The message names the file, the place and, where it is known, the index. {@link
 * Store#salvage} copies what is left.
 */
public final class CorruptStoreException extends TidemarkException {
    private static final long serialVersionUID = 1;

    /** Set by the engine, through {@code Damage}. */
    private @Nullable String index;

    /** Creates an error whose message names the cause. */
    public CorruptStoreException(String message) {
        super(message);
    }

    /** Creates an error that wraps a lower one. */
    public CorruptStoreException(String message, Throwable cause) {
        super(message, cause);
    }

    /** The index that the damage is in, if that is known. */
    public Optional<String> index() {
        return Optional.ofNullable(index);
    }

    @Override
    public String getMessage() {
        return super.getMessage() + (index == null ? "" : " (in the index '" + index + "')")
                + ". Restore a backup, or copy what is left with Store.salvage or 'tidemark salvage'";
    }
}
