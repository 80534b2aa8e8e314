/**
 * The report of any JMH file, and what every report is made of. {@code GeneralReport} chooses the charts and tables of
 * a {@code Document}; {@code Html}, {@code Markdown} and {@code Svg} write them out. Uses {@code jmh}, and knows
 * nothing of Tidemark's own suite.
 */
@NullMarked
package dev.tidemark.gate.report;

import org.jspecify.annotations.NullMarked;
