/** The scheduler that the workflows and maps share. It is not exported, and knows nothing of stores. */
@NullMarked
package dev.tidemark.background;

import org.jspecify.annotations.NullMarked;
