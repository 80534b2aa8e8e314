/**
 * Keeps a store to one writer. {@code DirectoryLock} stops a second opener, and {@code OwnerRecord} does once the OS
 * has dropped that lock. {@code Placement} and {@code Witness} stop the owner when its files are removed or overwritten.
 */
@NullMarked
package dev.tidemark.internal.file.lock;

import org.jspecify.annotations.NullMarked;
