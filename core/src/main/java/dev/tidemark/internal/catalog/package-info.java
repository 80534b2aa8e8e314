/**
 * Names, definitions, the draft that changes them, the manifest and the commit record. May use the index layer and
 * those below it.
 */
@NullMarked
package dev.tidemark.internal.catalog;

import org.jspecify.annotations.NullMarked;
