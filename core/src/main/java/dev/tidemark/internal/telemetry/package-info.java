/**
 * Counters, log messages and Flight Recorder events. Uses no other layer.
 */
@NullMarked
package dev.tidemark.internal.telemetry;

import org.jspecify.annotations.NullMarked;
