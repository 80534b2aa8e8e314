/** What every tool needs: the error for bad input, text that is safe to print, and child processes. */
@NullMarked
package dev.tidemark.gate.support;

import org.jspecify.annotations.NullMarked;
