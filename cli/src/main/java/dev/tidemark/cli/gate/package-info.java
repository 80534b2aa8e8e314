/**
 * The regression gate for any JMH project. Two {@code Side}s of results, from files or from a {@code PairedRun}, are
 * matched into {@code Series}; the {@code Judge} turns each into a {@code Finding}; and {@code Outputs} prints the
 * {@code Outcome}. Uses {@code jmh}, and knows nothing of Tidemark's own suite.
 */
@NullMarked
package dev.tidemark.cli.gate;

import org.jspecify.annotations.NullMarked;
