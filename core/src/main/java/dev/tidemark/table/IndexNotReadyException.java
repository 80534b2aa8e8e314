package dev.tidemark.table;

import dev.tidemark.TidemarkException;

/**
 * A secondary index cannot answer, since it is still being built, its build has stopped, or the store does not hold it as
 * it was defined here. The message says which. See {@link Table#awaitIndexes}.
 */
public final class IndexNotReadyException extends TidemarkException {
    private static final long serialVersionUID = 1;

    IndexNotReadyException(String message) {
        super(message);
    }
}
