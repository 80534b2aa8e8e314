/**
 * What the benchmarks share: JVM flags, data sets, scratch folders and secondary figures. Uses {@code stores} and
 * {@code queues}.
 */
@NullMarked
package dev.tidemark.bench.harness;

import org.jspecify.annotations.NullMarked;
