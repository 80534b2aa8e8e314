/**
 * What differs between operating systems: descriptors, mappings, rights, errors and types of file system.
 */
@NullMarked
package dev.tidemark.internal.file.os;

import org.jspecify.annotations.NullMarked;
