package dev.tidemark.work.timer;

import dev.tidemark.Key;
import java.nio.ByteBuffer;
import java.time.Instant;

/**
 * A timer or a dead letter, as it was at one moment.
 *
 * @param dueAt for a dead letter, when it was given up
 * @param rowId that of its row with the payload, which changes with each write; 0 before it is written
 * @param payload never changed or advanced; empty if it was not read
 */
public record Timer(Key identity, Instant dueAt, long rowId, ByteBuffer payload, History history) {
    public static final ByteBuffer UNREAD = ByteBuffer.allocate(0);

    /** The id of this occurrence, which lasts through retries and redrives. */
    public long id() {
        return history.id();
    }

    public Key dueKey() {
        return Key.of(dueAt).concat(identity);
    }

    public Timer movedTo(Instant time, History changed) {
        return new Timer(identity, time, 0, payload, changed);
    }

    public Timer withPayload(ByteBuffer other) {
        return new Timer(identity, dueAt, rowId, other, history);
    }
}
