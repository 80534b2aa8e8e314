/** A table of orders with two secondary indexes, on Tidemark and on two SQL databases. */
@NullMarked
package dev.tidemark.bench.orders;

import org.jspecify.annotations.NullMarked;
