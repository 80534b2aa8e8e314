/**
 * Versions, the pins that readers hold on them, and the dead pages that they keep. May use the catalog layer and those
 * below it.
 */
@NullMarked
package dev.tidemark.internal.version;

import org.jspecify.annotations.NullMarked;
