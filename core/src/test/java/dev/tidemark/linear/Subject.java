package dev.tidemark.linear;

/** One thread's handles on a part of the API. */
interface Subject {
    /** Makes one random call. */
    void call();

    /** Reads everything once the other threads have ended, so that a lost write shows. */
    void finish();
}
