/** A worker's threads, and its choice of the timers to run next. Not exported. */
@NullMarked
package dev.tidemark.work.worker;

import org.jspecify.annotations.NullMarked;
