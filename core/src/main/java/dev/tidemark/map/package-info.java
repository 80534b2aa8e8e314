/**
 * An index as a {@code ConcurrentNavigableMap} of typed keys and values. Start at {@link dev.tidemark.map.IndexMap}.
 * {@link dev.tidemark.map.ExpiringMap} holds entries that have a time to live. Uses only the public API.
 */
@NullMarked
package dev.tidemark.map;

import org.jspecify.annotations.NullMarked;
