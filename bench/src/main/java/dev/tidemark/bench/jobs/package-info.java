/** Tidemark's worker beside db-scheduler. Jobs run on the schedulers' own threads, so this is timed without JMH. */
@NullMarked
package dev.tidemark.bench.jobs;

import org.jspecify.annotations.NullMarked;
