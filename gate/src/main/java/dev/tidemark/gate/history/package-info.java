/**
 * Finds slow drift over many runs. {@code HistoryFile} stores each {@code Run}; {@code History} sorts their scores into
 * {@code Track}s that may be compared; and {@code Levels} or {@code Chain} gives each track its {@code Trend}.
 */
@NullMarked
package dev.tidemark.gate.history;

import org.jspecify.annotations.NullMarked;
