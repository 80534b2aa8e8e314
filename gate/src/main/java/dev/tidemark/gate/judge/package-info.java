/**
 * Decides what regressed. Two {@code Side}s of results are matched into {@code Series}, and the {@code Judge} turns
 * each into a {@code Finding} of the {@code Outcome}.
 */
@NullMarked
package dev.tidemark.gate.judge;

import org.jspecify.annotations.NullMarked;
