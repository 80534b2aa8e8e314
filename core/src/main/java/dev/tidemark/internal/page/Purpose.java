package dev.tidemark.internal.page;

/** What a change is for, which decides whether it may draw on the reserve. */
public enum Purpose {
    GROWING,
    MAKING_ROOM,

    /** Lasts until the work ends. Recovery must not fail for want of pages that the commits had. */
    RECOVERING;

    boolean mayUseReserve() {
        return this != GROWING;
    }
}
