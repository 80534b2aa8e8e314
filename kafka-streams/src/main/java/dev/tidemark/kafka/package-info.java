/** State stores and timers for Kafka Streams. This package uses only Tidemark's public API. */
@NullMarked
package dev.tidemark.kafka;

import org.jspecify.annotations.NullMarked;
