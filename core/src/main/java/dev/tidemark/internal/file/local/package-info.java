/**
 * The real disk, built from {@code os} and guarded by {@code lock}.
 */
@NullMarked
package dev.tidemark.internal.file.local;

import org.jspecify.annotations.NullMarked;
