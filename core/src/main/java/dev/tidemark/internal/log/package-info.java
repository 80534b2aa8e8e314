/**
 * The two log files as checksummed, sealed records. Knows nothing of what they say. May use the file layer.
 */
@NullMarked
package dev.tidemark.internal.log;

import org.jspecify.annotations.NullMarked;
