/** The Maven plugin. It turns its parameters into the gate's options, and the gate's outcome into Maven's. */
@NullMarked
package dev.tidemark.maven;

import org.jspecify.annotations.NullMarked;
