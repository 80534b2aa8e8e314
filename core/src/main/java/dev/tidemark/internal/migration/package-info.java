/** All that only stores of formats 1 and 2 need. May use the catalog and what lies below it. */
@NullMarked
package dev.tidemark.internal.migration;

import org.jspecify.annotations.NullMarked;
