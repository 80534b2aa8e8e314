package dev.tidemark.work.shared;

import static java.util.Objects.requireNonNull;

import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import java.time.Instant;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt at a timer, a row or a parent ended. Building one runs the user's code, and using one does not, but for
 * its writes.
 *
 * @param time that of {@code AGAIN} or {@code DEFER}
 * @param error the text to store, or empty
 * @param cause what was thrown, if anything
 */
public record Ending(
        Kind kind,
        Instant time,
        String error,
        @Nullable Throwable cause,
        @Nullable Consumer<Transaction> writes) {
    private static final int MAX_ERROR_CHARS = 500;
    private static final int MAX_CAUSES_DESCRIBED = 5;
    /** A chain of causes can be a loop. */
    private static final int MAX_CAUSES = 100;

    public enum Kind {
        DONE,
        AGAIN,
        KEEP,
        DEFER,
        DEAD,
        /** The handler or its writes threw, or it timed out. */
        FAILED,
        CRASHED,
        /** Crashed in quarantine, as one of several. */
        CRASHED_IN_GROUP,
        /** Crashed as the only timer in quarantine, while an older handler was still running. */
        CRASHED_IN_QUARANTINE,
        /** Crashed in quarantine, with no other handler of its queue running. */
        CRASHED_ALONE,
        /** Cut off by the worker's closing, or an orderly exit of the process. */
        STOPPED,
        /** Leaves the work as it is, and is not counted. */
        SKIPPED
    }

    public Ending {
        error = error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS));
    }

    public static Ending of(Kind kind, String error) {
        return new Ending(kind, Instant.EPOCH, error, null, null);
    }

    public static Ending failed(Throwable failure) {
        StringJoiner text = new StringJoiner(", caused by ");
        causes(failure)
                .limit(MAX_CAUSES_DESCRIBED)
                .forEach(cause ->
                        text.add(ask(cause::toString).orElse(cause.getClass().getName())));
        return new Ending(Kind.FAILED, Instant.EPOCH, text.toString(), failure, null);
    }

    /** The failure and its causes. */
    public static Stream<Throwable> causes(@Nullable Throwable failure) {
        return Stream.iterate(Optional.ofNullable(failure), Optional::isPresent, last -> ask(last.get()::getCause))
                .limit(MAX_CAUSES)
                .map(Optional::get);
    }

    /** An exception's own methods can throw. */
    private static <T> Optional<T> ask(Supplier<@Nullable T> usersCode) {
        try {
            return Optional.ofNullable(usersCode.get());
        } catch (Throwable unusable) {
            return Optional.empty();
        }
    }

    public boolean isDone() {
        return kind == Kind.DONE || kind == Kind.AGAIN;
    }

    public Ending as(Kind other) {
        return new Ending(other, time, error, cause, writes);
    }

    public Ending withWrites(@Nullable Consumer<Transaction> other) {
        return new Ending(kind, time, error, cause, other);
    }

    /** Runs the writes. What they throw, but for a full disk, is wrapped to tell it from a failure of the commit. */
    public void write(Transaction tx) {
        try {
            if (writes != null) {
                writes.accept(tx);
            }
        } catch (Throwable e) { // Other JVM languages throw checked exceptions freely.
            throw e instanceof StoreFullException full ? full : new WritesFailed(e);
        }
    }

    /** Carries a failure of a handler's writes out of the transaction that it rolls back. */
    public static final class WritesFailed extends RuntimeException {
        private static final long serialVersionUID = 1;

        private WritesFailed(Throwable cause) {
            super("A handler's writes failed", cause);
        }

        public Throwable failure() {
            return requireNonNull(getCause());
        }
    }
}
