/**
 * {@code tidemark bench}: runs the suite in {@code benchmarks.jar} and sums up its results. Uses {@code jmh}, {@code
 * report} and {@code suite}.
 */
@NullMarked
package dev.tidemark.cli.bench;

import org.jspecify.annotations.NullMarked;
