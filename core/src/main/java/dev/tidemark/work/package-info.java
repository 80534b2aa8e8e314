/**
 * Three workflows built on the store: {@link dev.tidemark.work.Drain}, {@link dev.tidemark.work.Backfill} and {@link
 * dev.tidemark.work.TimerQueue}, and the {@link dev.tidemark.work.Worker} that runs a queue.
 *
 * <p>Each delivers work at least once, runs handlers outside the writer lock, and lets a handler's own writes share
 * the commit that records progress. This package owns the indexes and watermarks whose names start with {@code
 * tidemark.drain}, {@code tidemark.backfill} and {@code tidemark.timers}. It uses only the public API and the
 * map's codecs. A null argument throws {@code NullPointerException}, which names the parameter.
 */
@NullMarked
package dev.tidemark.work;

import org.jspecify.annotations.NullMarked;
