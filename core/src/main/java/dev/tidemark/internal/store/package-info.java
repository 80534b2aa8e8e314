/**
 * The directory, the data file as a whole, images of it and the audit. May use the version layer and those below it.
 */
@NullMarked
package dev.tidemark.internal.store;

import org.jspecify.annotations.NullMarked;
