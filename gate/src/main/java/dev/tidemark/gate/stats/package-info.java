/** The statistics of forks, which the gate, the history and the report share. */
@NullMarked
package dev.tidemark.gate.stats;

import org.jspecify.annotations.NullMarked;
