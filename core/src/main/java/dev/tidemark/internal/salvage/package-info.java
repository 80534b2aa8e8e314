/**
 * Copies what is left of a damaged store to a new one, and accounts for the rest. May use the store layer and those below
 * it, and never opens the original as a store.
 */
@NullMarked
package dev.tidemark.internal.salvage;

import org.jspecify.annotations.NullMarked;
