/** The gate's options and what they set in motion. The command line and the Maven plugin both go through {@code Gate}. */
@NullMarked
package dev.tidemark.gate.command;

import org.jspecify.annotations.NullMarked;
