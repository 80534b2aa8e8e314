package dev.tidemark.bench.jobs;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** A scheduler of one-time jobs that syncs every commit. */
interface Jobs extends AutoCloseable {
    int HANDLERS = 16;
    int PAYLOAD_BYTES = 32;

    /** Adds the jobs in one commit. */
    void schedule(List<UUID> ids, Instant dueAt);

    /** Starts the handlers, which are told when their job was due. */
    void start(Consumer<Instant> handler);

    /** How many jobs have run and been removed in a synced commit. */
    long finished();

    /** Stops the handlers, and counts the jobs that are still stored. */
    long stop();

    @Override
    void close();
}
