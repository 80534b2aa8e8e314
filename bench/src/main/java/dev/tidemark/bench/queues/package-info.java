/** Timer queues with UUID identities: Tidemark's own, and the same written by hand on its peers. Uses {@code stores}. */
@NullMarked
package dev.tidemark.bench.queues;

import org.jspecify.annotations.NullMarked;
