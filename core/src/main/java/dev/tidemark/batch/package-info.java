/** How the workflows and maps fit their commits to a full disk. It is not exported, and uses only the public API. */
@NullMarked
package dev.tidemark.batch;

import org.jspecify.annotations.NullMarked;
