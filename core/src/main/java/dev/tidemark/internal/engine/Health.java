package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.internal.telemetry.Telemetry;
import org.jspecify.annotations.Nullable;

/** Whether a store still takes writes. After one failure whose outcome is unknown, nothing more is promised. */
final class Health {
    private final String store;

    /** Why writes are refused. */
    private volatile @Nullable Throwable failure;

    /** Set too if a write or sync of the log or a header failed, after which a sync would prove nothing. */
    private volatile boolean isDiskInDoubt;

    /** Set too if the directory or the data file is gone, and with it perhaps commits that were durable. */
    private volatile boolean areFilesLost;

    Health(String store) {
        this.store = store;
    }

    /** An {@code Error} can strike between any two steps, and so leave the account of pages half updated. */
    void stopOnError(Runnable work) {
        try {
            work.run();
        } catch (Error thrown) {
            throw stopWrites(thrown);
        }
    }

    /** Stops all later writes and syncs. A failed sync may have dropped what it covered, so a retry would prove nothing. */
    OutcomeUnknownException fail(Throwable cause) {
        try {
            return stopWrites(cause);
        } finally {
            isDiskInDoubt = true;
        }
    }

    void noteFilesLost(Throwable cause) {
        OutcomeUnknownException unused = fail(cause);
        areFilesLost = true;
    }

    /** Stops all later writes, but lets the commits already logged be synced. */
    OutcomeUnknownException stopWrites(Throwable thrown) {
        // This is how the JVM reports a failed read of a mapping.
        Throwable cause = thrown instanceof InternalError
                ? new CorruptStoreException("Its data file was truncated while open, or cannot be read", thrown)
                : thrown;
        if (recordIfFirst(cause)) {
            Telemetry.failed(store, cause);
        }
        return new OutcomeUnknownException(
                "The outcome of the latest commits to " + store + " is unknown, and it must be reopened: " + cause,
                cause);
    }

    private synchronized boolean recordIfFirst(Throwable cause) {
        boolean isFirst = failure == null;
        if (isFirst) {
            failure = cause;
        }
        return isFirst;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    boolean hasFailed() {
        return failure != null;
    }

    void requireFilesKept() {
        if (areFilesLost) {
            requireHealthy();
        }
    }

    void requireSyncable() {
        if (isDiskInDoubt) {
            requireHealthy();
        }
    }

    void requireHealthy() {
        Throwable cause = failure;
        if (cause != null) {
            throw new OutcomeUnknownException(
                    store + " refuses writes until it is reopened, after this failure: " + cause, cause);
        }
    }
}
