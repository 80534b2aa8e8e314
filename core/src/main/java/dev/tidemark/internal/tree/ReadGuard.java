package dev.tidemark.internal.tree;

/**
 * Decides whether what was just read can be trusted. Once another thread closes a snapshot or the store, its pages may
 * be reused, so a read is checked after it is made.
 */
public interface ReadGuard {
    /** For pages that cannot be taken away, or whose reader checks for itself. */
    ReadGuard NONE = new ReadGuard() {
        @Override
        public void enter() {}

        @Override
        public void exit() {}

        @Override
        public void validate() {}

        @Override
        public RuntimeException explain(Throwable failure) {
            if (failure instanceof Error error) {
                throw error;
            }
            return (RuntimeException) failure;
        }
    };

    /** Keeps the file mapped until {@link #exit}, which must follow even if this throws because it no longer is. */
    void enter();

    void exit();

    /** Throws {@code IllegalStateException} if the pages were let go before this call. */
    void validate();

    /** What to throw for a read that failed with a {@code RuntimeException} or an {@code InternalError}. */
    RuntimeException explain(Throwable failure);
}
