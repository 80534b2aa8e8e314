/**
 * The one seam for I/O: a directory and its files. Behind it are the {@code local} disk, the {@code memory} disk, and
 * the tests' simulated one.
 */
@NullMarked
package dev.tidemark.internal.file;

import org.jspecify.annotations.NullMarked;
