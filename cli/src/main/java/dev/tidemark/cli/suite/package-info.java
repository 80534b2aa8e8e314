/**
 * What the tools know of Tidemark's own suite: its stores and targets, its report and published figures, and the
 * {@code Checkout} that builds it. Uses {@code jmh}, {@code gate} and {@code report}.
 */
@NullMarked
package dev.tidemark.cli.suite;

import org.jspecify.annotations.NullMarked;
