/**
 * The write-ahead log (WAL): two files of checksummed, sealed records. Knows nothing of what they say.
 */
@NullMarked
package dev.tidemark.internal.log;

import org.jspecify.annotations.NullMarked;
