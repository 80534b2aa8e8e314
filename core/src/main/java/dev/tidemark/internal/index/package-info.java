/**
 * One index as a main tree plus a buffer of scattered writes. No other layer knows that there are two. May use the tree
 * layer and those below it.
 */
@NullMarked
package dev.tidemark.internal.index;

import org.jspecify.annotations.NullMarked;
