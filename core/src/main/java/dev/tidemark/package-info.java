/**
 * The public API. Start at {@link dev.tidemark.Store}.
 *
 * <p>Here and in every other package, a null argument throws {@code NullPointerException} with the parameter's name,
 * unless the parameter is marked {@code @Nullable}.
 *
 * <p>This package owns the encoding of keys, ranges and tokens, and checks every argument. It may use the
 * layers under {@code internal}. The layers below it use only its exception types.
 */
@NullMarked
package dev.tidemark;

import org.jspecify.annotations.NullMarked;
