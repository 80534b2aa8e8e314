package dev.tidemark.kafka;

import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;

/** One opening of a store, as a reader of some isolation level sees it. */
record View(Storage storage, IsolationLevel isolation) {
    View {
        Objects.requireNonNull(isolation, "isolationLevel cannot be null");
    }

    <T extends @Nullable Object> T read(Function<Tables, T> reading) {
        return storage.read(isolation, reading);
    }

    byte @Nullable [] get(long group, byte[] key) {
        return this.<byte @Nullable []>read(tables -> tables.rows().get(group, key));
    }

    Source scan(Span span) {
        return new Scan(this, Tables::rows, span);
    }
}
