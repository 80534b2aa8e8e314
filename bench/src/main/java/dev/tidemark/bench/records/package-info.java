/** Stores of large values under text keys, and YCSB's workloads on them. */
@NullMarked
package dev.tidemark.bench.records;

import org.jspecify.annotations.NullMarked;
