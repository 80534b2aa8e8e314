/** A timer's life cycle, and the rows of a queue. Not exported. */
@NullMarked
package dev.tidemark.work.timer;

import org.jspecify.annotations.NullMarked;
