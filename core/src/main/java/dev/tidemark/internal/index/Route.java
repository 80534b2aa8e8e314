package dev.tidemark.internal.index;

/** Where a put or a delete goes. The log records it, so that a replay builds the same trees in the same room. */
public enum Route {
    /** To the main tree, unless the key is in the buffer. */
    DIRECT,

    /** To the buffer, unless the row is one that it cannot take. */
    BUFFERED,

    /** To the buffer if the main tree is large and the row's leaf is cold. No change reports this route. */
    CHEAPER
}
