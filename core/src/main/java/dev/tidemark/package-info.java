/**
 * The public API. Start at {@link dev.tidemark.Store}.
 *
 * <p>This package owns the encoding of keys, ranges and tokens, and checks every argument. It may use the
 * layers under {@code internal}. The layers below it use only its exception types.
 */
@NullMarked
package dev.tidemark;

import org.jspecify.annotations.NullMarked;
