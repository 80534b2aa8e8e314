/**
 * The {@code gate} command. Two {@code Side}s of results, from files or from a {@code PairedRun}, are matched into
 * {@code Series}; the {@code Judge} turns each into a {@code Finding}; and {@code Outputs} prints the {@code Outcome}.
 * This package reads results through {@code dev.tidemark.cli.jmh} and uses nothing of the store.
 */
@NullMarked
package dev.tidemark.cli.gate;

import org.jspecify.annotations.NullMarked;
