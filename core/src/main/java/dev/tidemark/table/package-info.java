/**
 * Records with secondary indexes that are kept for you. Start at {@link dev.tidemark.table.Table}. Uses only the public
 * API.
 */
@NullMarked
package dev.tidemark.table;

import org.jspecify.annotations.NullMarked;
