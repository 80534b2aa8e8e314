/** A backfill's slices, sources of parents and stored records. Not exported. */
@NullMarked
package dev.tidemark.work.backfill;

import org.jspecify.annotations.NullMarked;
