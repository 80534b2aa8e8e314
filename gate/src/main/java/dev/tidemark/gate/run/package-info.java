/** Runs two builds of any JMH project in alternating forks, and hands the results to {@code judge}. */
@NullMarked
package dev.tidemark.gate.run;

import org.jspecify.annotations.NullMarked;
