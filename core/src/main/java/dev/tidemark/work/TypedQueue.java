package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Transaction;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A {@link TimerQueue} with identities and payloads of your own types. Each method does what the queue's does.
 *
 * <pre>{@code
 * TypedQueue<UUID, String> mails = queue.typed(KeyCodec.uuid(), ValueCodec.text());
 * mails.schedule(id, Instant.now(), "Welcome");
 * Worker.on(queue).start(mails.handler(mail -> send(mail.identity(), mail.payload())));
 * }</pre>
 *
 * @param <K> the type of an identity
 * @param <V> the type of a payload
 */
public final class TypedQueue<K, V> {
    private final TimerQueue queue;
    private final KeyCodec<K> identities;
    private final ValueCodec<V> payloads;

    TypedQueue(TimerQueue queue, KeyCodec<K> identities, ValueCodec<V> payloads) {
        List<Column.Type> types = requireNonNull(identities, "identities").columns().stream()
                .map(Column::type)
                .toList();
        if (!types.equals(queue.identityColumns().stream().map(Column::type).toList())) {
            throw new IllegalArgumentException("The queue '" + queue.name() + "' has the identity "
                    + queue.identityColumns() + ", and the codec makes " + types);
        }
        this.queue = queue;
        this.identities = identities;
        this.payloads = requireNonNull(payloads, "payloads");
    }

    /** The queue itself. */
    public TimerQueue queue() {
        return queue;
    }

    /** A handler for {@link TimerQueue#fire} or a {@link Worker}. A timer that cannot be decoded fails. */
    public Handler<ScheduledTimer> handler(Handler<TypedTimer<K, V>> handler) {
        requireNonNull(handler, "handler");
        return timer -> handler.handle(decode(timer));
    }

    /** Decodes a timer or a dead letter from one of the queue's listings. */
    public TypedTimer<K, V> decode(ScheduledTimer timer) {
        requireNonNull(timer, "timer");
        return new TypedTimer<>(identities.decode(timer.identity()), payloads.decode(timer.payload()), timer);
    }

    /** The timer with this identity. */
    public Optional<TypedTimer<K, V>> get(K identity) {
        return queue.get(key(identity)).map(this::decode);
    }

    /** The timer with this identity, in a transaction. */
    public Optional<TypedTimer<K, V>> get(Transaction tx, K identity) {
        return queue.get(tx, key(identity)).map(this::decode);
    }

    /** Schedules a timer, in place of any with the same identity. */
    public ScheduledTimer schedule(K identity, Instant dueAt, V payload) {
        return queue.schedule(key(identity), dueAt, bytes(payload));
    }

    /** Schedules a timer in a transaction. */
    public ScheduledTimer schedule(Transaction tx, K identity, Instant dueAt, V payload) {
        return queue.schedule(tx, key(identity), dueAt, bytes(payload));
    }

    /** Schedules a timer with a priority. */
    public ScheduledTimer schedule(K identity, Instant dueAt, V payload, int priority) {
        return queue.schedule(key(identity), dueAt, bytes(payload), priority);
    }

    /** Schedules a timer with a priority in a transaction. */
    public ScheduledTimer schedule(Transaction tx, K identity, Instant dueAt, V payload, int priority) {
        return queue.schedule(tx, key(identity), dueAt, bytes(payload), priority);
    }

    /** Schedules a timer unless there is one with this identity, and tells whether it did. */
    public boolean scheduleIfAbsent(K identity, Instant dueAt, V payload) {
        return queue.scheduleIfAbsent(key(identity), dueAt, bytes(payload));
    }

    /** Schedules a timer in a transaction, unless there is one with this identity. */
    public boolean scheduleIfAbsent(Transaction tx, K identity, Instant dueAt, V payload) {
        return queue.scheduleIfAbsent(tx, key(identity), dueAt, bytes(payload));
    }

    /** Makes this a recurring timer. */
    public ScheduledTimer repeat(K identity, Recurrence recurrence, V payload) {
        return queue.repeat(key(identity), recurrence, bytes(payload));
    }

    /** Makes this a recurring timer, by another clock than the system's. */
    public ScheduledTimer repeat(K identity, Recurrence recurrence, V payload, Instant now) {
        return queue.repeat(key(identity), recurrence, bytes(payload), now);
    }

    /** Removes the timer with this identity, and tells whether there was one. */
    public boolean cancel(K identity) {
        return queue.cancel(key(identity));
    }

    /** Removes the timer with this identity in a transaction. */
    public boolean cancel(Transaction tx, K identity) {
        return queue.cancel(tx, key(identity));
    }

    /** Makes a timer due now, and tells whether there is one. */
    public boolean runNow(K identity) {
        return queue.runNow(key(identity));
    }

    private Key key(K identity) {
        return identities.encode(requireNonNull(identity, "identity"));
    }

    private byte[] bytes(V payload) {
        return payloads.encode(requireNonNull(payload, "payload"));
    }
}
