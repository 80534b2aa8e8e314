/**
 * Checks that concurrent calls are linearizable: that some order of them, which keeps every call that returned before
 * another began ahead of it, gives each the result that it had. A {@code Subject} makes random calls and says what each
 * means in a sequential model, a {@code Client} records them, and the {@code Checker} searches for the order.
 */
package dev.tidemark.linear;
