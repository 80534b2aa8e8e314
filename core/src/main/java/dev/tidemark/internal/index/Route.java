package dev.tidemark.internal.index;

/** Where a put or a delete went. The log records it, so that a replay builds the same trees in the same room. */
public enum Route {
    DIRECT,
    BUFFERED
}
