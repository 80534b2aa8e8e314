package dev.tidemark.internal.tree;

/** A row outside any tree. */
@SuppressWarnings("ArrayRecordComponent")
public record RowChange(byte[] key, long id, byte[] value) {}
