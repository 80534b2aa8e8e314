/**
 * {@code tidemark gate} and {@code tidemark report}, which serve any JMH project through {@code gate} and {@code
 * report}, and Tidemark's own through {@code suite}.
 */
@NullMarked
package dev.tidemark.cli.measure;

import org.jspecify.annotations.NullMarked;
