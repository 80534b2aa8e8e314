/**
 * What the workflows share when they make a salvaged copy consistent. It is not exported, and uses only the public API.
 */
@NullMarked
package dev.tidemark.repair;

import org.jspecify.annotations.NullMarked;
