package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

/**
 * A timer of a {@link TypedQueue}.
 *
 * <pre>{@code
 * mails.get(id).ifPresent(mail -> show(mail.payload(), mail.timer().dueAt()));
 * }</pre>
 *
 * @param identity what the timer is for
 * @param payload what was scheduled with it
 * @param timer its due time, id, attempt and last error
 * @param <K> the type of the identity
 * @param <V> the type of the payload
 */
public record TypedTimer<K, V>(K identity, V payload, ScheduledTimer timer) {
    /** Refuses nulls. */
    public TypedTimer {
        requireNonNull(identity, "identity");
        requireNonNull(payload, "payload");
        requireNonNull(timer, "timer");
    }
}
