/**
 * The open store: the write transaction, commit, flush, recovery, compaction and health. May use every layer below the
 * public API.
 */
@NullMarked
package dev.tidemark.internal.engine;

import org.jspecify.annotations.NullMarked;
