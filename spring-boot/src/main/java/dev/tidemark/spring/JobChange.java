package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Key;
import dev.tidemark.Transaction;
import dev.tidemark.work.TimerQueue;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Schedules one job or, with no {@code dueAt}, cancels it. */
@SuppressWarnings("ArrayRecordComponent")
record JobChange(TimerQueue queue, Key identity, @Nullable Instant dueAt, int priority, byte[] payload) {
    /** Leaves room in a key for what {@link StagedJobs} adds. */
    private static final int MAX_IDENTITY_BYTES = 512;

    static Key identity(String tenant, String id) {
        Key identity = Key.of(requireNonNull(tenant, "tenant"), requireNonNull(id, "id"));
        int bytes = identity.encodedLength() - identity.size();
        if (bytes > MAX_IDENTITY_BYTES) {
            throw new IllegalArgumentException(
                    "A job's tenant and id take " + bytes + " bytes, and the limit is " + MAX_IDENTITY_BYTES);
        }
        return identity;
    }

    void applyIn(Transaction tx) {
        if (dueAt == null) {
            queue.cancel(tx, identity);
        } else {
            queue.schedule(tx, identity, dueAt, payload, priority);
        }
    }
}
