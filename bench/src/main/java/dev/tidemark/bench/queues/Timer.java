package dev.tidemark.bench.queues;

import java.util.UUID;

/** A timer of a {@link DueQueue}, with a payload of {@link dev.tidemark.fixtures.Values#BYTES} bytes. */
@SuppressWarnings("ArrayRecordComponent") // It is only passed along, never compared.
public record Timer(UUID identity, long dueNanos, byte[] payload) {}
