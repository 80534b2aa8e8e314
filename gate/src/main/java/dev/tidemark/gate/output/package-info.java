/** Writes the gate's outcome as a table, Markdown or JSON. */
@NullMarked
package dev.tidemark.gate.output;

import org.jspecify.annotations.NullMarked;
