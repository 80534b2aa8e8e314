/**
 * Reads JMH's JSON result files into typed records. Every command that takes such a file goes through
 * {@link dev.tidemark.gate.jmh.JmhFile}. This package uses Jackson and no other command's package.
 */
@NullMarked
package dev.tidemark.gate.jmh;

import org.jspecify.annotations.NullMarked;
