package dev.tidemark.internal.tree;

import org.jspecify.annotations.Nullable;

/** A row to write, or with no value the key of one to delete. */
@SuppressWarnings("ArrayRecordComponent")
public record RowChange(byte[] key, long id, byte @Nullable [] value) {}
