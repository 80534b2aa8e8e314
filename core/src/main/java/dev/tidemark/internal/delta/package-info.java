/** The writes that wait beside each leaf, their memory, and their image in the file. May use the page layer. */
@NullMarked
package dev.tidemark.internal.delta;

import org.jspecify.annotations.NullMarked;
