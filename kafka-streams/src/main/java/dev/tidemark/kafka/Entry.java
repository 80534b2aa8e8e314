package dev.tidemark.kafka;

/** A row of a {@link ByteTable}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Entry(long group, byte[] key, byte[] value) {}
