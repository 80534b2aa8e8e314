/** What all workflows use: their stored names and values, their commits, and the ledger of attempts. Not exported. */
@NullMarked
package dev.tidemark.work.shared;

import org.jspecify.annotations.NullMarked;
