/**
 * A disk on the heap, for a store in memory and for one that is open only for reading. Uses only the seam.
 */
@NullMarked
package dev.tidemark.internal.file.memory;

import org.jspecify.annotations.NullMarked;
