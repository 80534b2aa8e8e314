/** A drain's laps, pages and stored records. Not exported. */
@NullMarked
package dev.tidemark.work.drain;

import org.jspecify.annotations.NullMarked;
