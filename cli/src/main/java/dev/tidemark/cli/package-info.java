/** The {@code tidemark} command: its entry point and error handling. The subcommands are in its subpackages. */
@NullMarked
package dev.tidemark.cli;

import org.jspecify.annotations.NullMarked;
